import { expect, test } from '@jest/globals';
import { matchesOf, parseReport } from '../../../../domain/case/test-report.js';

const [failed, passed] = ['FAILED', 'PASSED'].map((status) => ({ test: 'a', status }));

test.each([
  ['a failure stays', [failed, passed], 'FAILED'],
  ['a rerun replaces it', [failed, { rerun: 'a' }, passed], 'PASSED'],
  ['the rerun of another test does not', [failed, { rerun: 'b' }, passed], 'FAILED'],
  ['a failure in the teardown replaces a pass', [passed, { test: 'a', status: 'ERROR' }], 'ERROR'],
  ['a later test of the same name counts', [failed, { test: 'b', names: ['a'], status: 'PASSED' }], 'PASSED'],
])("among a test's reports, %s", (_rule, events, status) => {
  const report = parseReport(events.map((event) => JSON.stringify(event)).join('\n'));
  expect(report.tests.get('a').status).toBe(status);
});

test.each(['a.py::Shop::test_b', 'a.py::Shop::()::test_b'])('%s names a method as an old pytest reports it', (id) => {
  const reported = { test: 'a.py::Shop::()::test_b', status: 'PASSED' };
  expect(matchesOf(id, parseReport(JSON.stringify(reported)).tests)).toEqual({ tests: [reported], flaw: null });
});

test('a repeated parameter is found as an older pytest numbers it', () => {
  const [first, second] = ['test_a[120]', 'test_a[121]'].map((name) => ({ test: name, status: 'PASSED' }));
  const { tests } = parseReport([first, second].map((one) => JSON.stringify(one)).join('\n'));
  expect(matchesOf('test_a[12_1]', tests).tests).toEqual([second]);
});
