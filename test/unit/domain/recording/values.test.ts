import { expect, test } from '@jest/globals';
import { Pairs } from '../../../../domain/recording/values.js';

const [OLD_RUN, NEW_RUN] = ['r-20260101T010101-survey-0a1b2c3d', 'r-20270202T020202-survey-9f8e7d6c'];

test.each([
  [OLD_RUN, NEW_RUN],
  ['at 2026-01-01T01:01:01.5Z', 'at 2027-02-02T02:02:02Z'],
  ['3 passed in 0.12s', '3 passed in 14.5s'],
  ['"host_pid": 123', '"host_pid": 45678'],
  ['[main 0a1b2c3] Mend', '[main 1234567] Mend'],
  ['"waited_seconds": 0.0', '"waited_seconds": 0.005'],
  ['"lock_seconds": 0.1', '"lock_seconds": 2.5'],
  ['"duration_ms": 12', '"duration_ms": 345'],
  ['/steps/4-describe/run', '/steps/3-describe/run'],
  ['email = "[SECRET]"', 'email = "owner@example.org"'],
  ['⟨tmp⟩/out.txt', '/tmp/out.txt'],
  ['task-id: wcwe2dbug', 'task-id: b5hzrf7wo'],
  ['File "concorde/method/scaffold.py", line 22', 'File "concorde/method/scaffold.py", line 25'],
])('%s and %s are no difference', (old, now) => {
  expect(new Pairs().compare(old, now)).toBeNull();
});

test.each([
  ['3 passed in 0.12s', '2 passed in 0.12s'],
  [OLD_RUN, NEW_RUN.replace('survey', 'scaffold')],
  ['"timeout_seconds": 600', '"timeout_seconds": 6'],
  ['"timeout_seconds": 600.0', '"timeout_seconds": 6.0'],
  ['shipping_cost = 5', 'shipping_cost = 50'],
  ['1000000', '2000000'],
  ['/steps/4-describe/run', '/steps/4-survey/run'],
  ['total 12345678', 'total 12345679'],
  ['cart/pricing.py:22', 'cart/pricing.py:25'],
])('%s and %s are one', (old, now) => {
  expect(new Pairs().compare(old, now)).toBe(`- ${old}\n+ ${now}`);
});

test('an answer gets the new values, also a hash that the model has shortened', () => {
  const pairs = new Pairs();
  pairs.compare(`${OLD_RUN} made ${'0a'.repeat(20)}`, `${NEW_RUN} made ${'f9'.repeat(20)}`);
  expect(pairs.renew(`cat runs/${OLD_RUN}/result.json; git show 0a0a0a0a0`)).toBe(
    `cat runs/${NEW_RUN}/result.json; git show f9f9f9f9f`,
  );
});

test('an id in a line that differs is paired all the same, and another run in its place later is a difference', () => {
  const pairs = new Pairs();
  expect(pairs.compare(`Began ${OLD_RUN}`, `Started ${NEW_RUN}`)).toBe(`- Began ${NEW_RUN}\n+ Started ${NEW_RUN}`);
  expect(pairs.compare(OLD_RUN, NEW_RUN.replace('9f8e', '0000'))).not.toBeNull();
});

test('of an output that was cut in the middle, or after its preview, only the lines that both show are compared', () => {
  const cut = (head, count, tail) => `one\n${head}\n\n... [${count} characters truncated] ...\n\n${tail}\nnine`;
  const preview = (lines) => `<persisted-output>\none\n${lines}\n...\n</persisted-output>`;
  expect(new Pairs().compare(cut('two\nthr', 52, 'ven\neight'), cut('tw', 61, 'ght'))).toBeNull();
  expect(new Pairs().compare(preview('two\nthr'), preview('tw'))).toBeNull();
  expect(new Pairs().compare(cut('two\nthr', 52, 'ven'), cut('2\nthr', 50, 'ven'))).toContain('- two\n+ 2');
});

test("a run's id is renewed within a longer name, and a pid only where it is one", () => {
  const pairs = new Pairs();
  pairs.compare(`${OLD_RUN} "host_pid": 404`, `${NEW_RUN} "host_pid": 977`);
  expect(pairs.renew(`cd unbound-${OLD_RUN}/a; kill -9 404; assert status == 404`)).toBe(
    `cd unbound-${NEW_RUN}/a; kill -9 977; assert status == 404`,
  );
});

test('a commit that has been paired cannot stand for another', () => {
  const pairs = new Pairs();
  expect(pairs.compare('head 0a0a0a0a0a base 1b1b1b1b1b', 'head f9f9f9f9f9 base e8e8e8e8e8')).toBeNull();
  expect([pairs.compare('at 0a0a0a0', 'at f9f9f9f'), pairs.compare('at 0a0a0a0', 'at e8e8e8e')]).toEqual([
    null,
    '- at f9f9f9f\n+ at e8e8e8e',
  ]);
});
