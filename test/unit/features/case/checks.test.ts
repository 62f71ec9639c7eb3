import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { checksOfRun } from '../../../../adapters/concorde/checks.js';
import { blockingChecks, placeChecks, proposedChecks } from '../../../../domain/case/checks.js';
import { readChecks } from '../../../../features/case/checks-file.js';

const folder = mkdtempSync(join(tmpdir(), 'checks-'));
afterAll(() => rmSync(folder, { recursive: true }));

function written(path, content) {
  const file = join(folder, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  return file;
}

const TESTS = { id: 'check.tests', argv: ['{python}', '-m', 'pytest'] };
const WHOLE = { ...TESTS, timeout_seconds: 1800, inputs: [] };

test.each([
  ["Concorde's shape", { checks: [TESTS] }, [WHOLE]],
  ['a list', [{ ...TESTS, inputs: ['./tests/'] }], [{ ...WHOLE, inputs: ['tests'] }]],
  ['a BOM and CRLF', `\ufeff\r\n[\r\n${JSON.stringify(TESTS)}\r\n]\r\n\r\n`, [WHOLE]],
  ['no check', [], []],
])('a checks file may have %s', async (_, content, checks) => {
  expect(await readChecks(written('checks.json', content))).toEqual(checks);
});

test.each([
  ['[\n{"id": }]', 'line 2'],
  [[{ ...TESTS, argv: 'pytest -q' }], 'checks.0.argv'],
  [[{ ...TESTS, timeout: 5 }], '"timeout"'],
  [[{ ...TESTS, id: 'My tests' }], 'checks.0.id: must be lower-case'],
  [[{ ...TESTS, module: '../x' }], 'checks.0.module'],
  [[{ ...TESTS, inputs: ['/etc'] }], 'inside the project'],
  [[TESTS, TESTS], 'two checks have the id check.tests'],
])('the checks file %j is refused, naming %s', async (content, cause) => {
  await expect(readChecks(written('checks.json', content))).rejects.toMatchObject({
    body: { code: 'invalid_input', detail: expect.stringContaining(cause) },
  });
});

test('proposals are taken from the notes, and one that is no check is named', () => {
  const proposal = { ...WHOLE, module: 'module.a', reason: 'It has tests.' };
  const notes = [
    { kind: 'proposed-check', data: { ...proposal, added_later: true } },
    { kind: 'review', data: { id: 'other' } },
    { kind: 'proposed-check', data: { id: 'check.empty' } },
  ];
  expect(proposedChecks({ notes })).toEqual({
    checks: [proposal],
    rejected: [{ id: 'check.empty', why: expect.stringContaining('argv') }],
  });
});

test('a check with no Module goes to each, and gets the PYTHONPATH unless it has one', () => {
  const own = { ...WHOLE, id: 'check.own', module: 'module.a', env: { PYTHONPATH: 'lib' } };
  const { placed } = placeChecks([WHOLE, own], ['module.project', 'module.a'], ['src', '.']);
  expect(placed.map(({ id, module, env }) => [id, module, env.PYTHONPATH])).toEqual([
    ['check.tests.project', 'module.project', 'src:.'],
    ['check.tests.a', 'module.a', 'src:.'],
    ['check.own', 'module.a', 'lib'],
  ]);
});

test("checks are read from a run and from its workers' rounds, and only those at fault block", () => {
  written('run/checks/check.a/trace.json', { status: 'ok', outcome: 'passed' });
  written('run/checks/check.damaged/trace.json', '{');
  written('run/workers/w-1/rounds/1/checks/check.b/trace.json', { status: 'failed', outcome: 'timeout' });
  const checks = ['check.a', 'check.b', 'check.c', 'check.c.d'].map((id) => ({ id }));
  const detail = 'check check.b: timeout; input x of check check.c.d (module.c) is missing';
  expect(blockingChecks(checks, checksOfRun(join(folder, 'run')), detail)).toEqual([
    { id: 'check.b', why: 'It did not pass before any change (timeout).' },
    { id: 'check.c.d', why: 'input x of check check.c.d (module.c) is missing' },
  ]);
});
