import { readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { BUG, FIX, id, NEW_TEST, toyCase } from '../../../support/cases.js';
import { slowTest } from '../../../support/chaos.js';
import { python } from '../../../support/python.js';
import { readLines, write } from '../../../support/stage.js';
import { DJANGO, SYMPY } from '../../../support/toy-runners.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();
const toy = (options) => toyCase(stage, python, options);

test('a case is unresolved before its fix and resolved after it, by its own tests and not by those of the fix', async () => {
  const { project, args, commit, leftovers } = toy();
  const log = join(project, '.concorde/runs/e2e/grade-toy__calc-1.log');
  expect(await stage.ok(args())).toEqual({
    instance: 'toy__calc-1',
    ref: 'main',
    resolved: false,
    fail_to_pass: { passed: 0, total: 1, not_passed: { [id('three')]: 'FAILED' } },
    pass_to_pass: { passed: 1, total: 1, not_passed: {} },
    command: [
      python,
      ...'-m pytest -rA --color=no -p no:cacheprovider -p concorde_grade_report tests/test_calc.py'.split(' '),
    ],
    exit_code: 1,
    log,
  });
  const own = 'def test_three():\n    assert False\n';
  commit({ ...FIX, 'tests/test_calc.py': own });
  const stale = stage.fresh();
  stage.git(project, 'worktree', 'add', '-q', '--detach', stale);
  rmSync(stale, { recursive: true });
  expect(await stage.ok(args(), { PYTEST_ADDOPTS: '-k nothing' })).toMatchObject({ resolved: true, exit_code: 0 });
  expect(readFileSync(join(project, 'tests/test_calc.py'), 'utf8')).toBe(own);
  expect([leftovers(), stage.git(project, 'status', '--porcelain')]).toEqual([[], '']);
  expect(stage.git(project, 'worktree', 'list')).toContain(stale);

  // The log names the hidden tests, so a session must not find it.
  expect(readFileSync(log, 'utf8')).toContain(`PASSED ${id('three')}`);
  expect(realpathSync(log).startsWith(stage.home)).toBe(true);
  await stage.ok(
    ['session', 'start', project, '--prompt', 'Go.'],
    stage.tinyClaude((kit) => kit.answer()),
  );
  expect(readdirSync(join(log, '..')).filter((name) => name.startsWith('grade'))).toEqual([]);
});

const STATUSES = `import pytest

@pytest.mark.parametrize("text", ["a b", "/some/where/file.py"])
def test_text(text): pass

@pytest.mark.xfail
def test_known(): assert False

def test_given_up(): pytest.xfail("no use")

@pytest.mark.xfail
def test_lucky(): pass

@pytest.mark.skip
def test_skipped(): pass

@pytest.fixture
def broken(): raise OSError()

def test_fixture(broken): pass

@pytest.mark.parametrize("fate", ["fine pass", "fine skip", "first skip", "first fail", "second fail", "second skip"])
def test_mixed(fate):
    if "skip" in fate: pytest.skip()
    assert "pass" in fate
`;

test("each status and each of the dataset's flawed ids counts by its own list's rule", async () => {
  const { args } = toy({
    tests: { 'tests/test_calc.py': STATUSES },
    fix: null,
    FAIL_TO_PASS: JSON.stringify(
      [
        'text[a b]',
        'text[a',
        'text[/file.py]',
        'known',
        'given_up',
        'lucky',
        'skipped',
        'unknown',
        'fixture',
        'mixed[fine',
      ].map(id),
    ),
    PASS_TO_PASS: [
      ...['known', 'known', 'skipped', 'mixed[fine', 'mixed[first', 'mixed[second', 'lucky', 'lucky'].map(id),
      '[100%]',
      'test_nested.py::test_hello',
    ],
  });
  const byId = (statuses) => Object.fromEntries(Object.entries(statuses).map(([name, status]) => [id(name), status]));
  const { fail_to_pass, pass_to_pass, command } = await stage.ok(args());
  expect(fail_to_pass).toEqual({
    passed: 5,
    total: 10,
    not_passed: byId({
      lucky: 'XPASS',
      skipped: 'SKIPPED',
      unknown: 'not run',
      fixture: 'ERROR',
      'mixed[fine': 'not run',
    }),
  });
  expect(pass_to_pass).toEqual({
    passed: 6,
    total: 10,
    not_passed: byId({ 'mixed[first': 'not run', 'mixed[second': 'not run', lucky: 'XPASS' }),
  });
  expect(command.at(-2)).toBe('concorde_grade_report');
});

test("paths with a space, quoted paths and a rename's source are reset, and a removed line is no path", async () => {
  const lines = 'one\ntwo\nthree\nfour\n';
  const reads = `def test_files():
    assert [open(name, "rb").read() for name in ["a b.txt", 'é"x.txt', "new.txt", "keep.txt", "dos.txt"]] == [b"2\\n", b"2\\n", b${JSON.stringify(lines)}, b"mine\\n", b"2 \\r\\n"]
`;
  const { args, commit } = toy({
    base: {
      'a b.txt': '1\n',
      'é"x.txt': '1\n',
      'old.txt': lines,
      'list.txt': '-- a/keep.txt\nstays\n',
      'keep.txt': '1\n',
      'dos.txt': '1\r\n',
    },
    tests: {
      'tests/test_calc.py': reads,
      'a b.txt': '2\n',
      'é"x.txt': '2\n',
      'old.txt': null,
      'new.txt': lines,
      'list.txt': 'stays\n',
      'dos.txt': '2 \r\n',
    },
    FAIL_TO_PASS: [id('files')],
    PASS_TO_PASS: '[]',
  });
  commit({ 'a b.txt': 'x\n', 'é"x.txt': null, 'old.txt': 'x\n', 'new.txt/in the way': '', 'keep.txt': 'mine\n' });
  const mending = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'apply.whitespace', GIT_CONFIG_VALUE_0: 'fix' };
  expect(await stage.ok(args(), mending)).toMatchObject({ resolved: true, pass_to_pass: { passed: 0, total: 0 } });
});

test("--pythonpath wins over the caller's PYTHONPATH, and without it an installed copy is an error", async () => {
  const { args } = toy({
    base: { 'calc.py': null, 'src/calc.py': `import other\n${BUG['calc.py']}` },
    fix: null,
  });
  const PYTHONPATH = join(write(join(stage.fresh(), 'calc.py'), FIX['calc.py']), '..');
  write(join(PYTHONPATH, 'other.py'), '');
  expect((await stage.ok(args('--pythonpath', 'src'), { PYTHONPATH })).fail_to_pass.not_passed).toEqual({
    [id('three')]: 'FAILED',
  });
  expect(await stage.error(args(), { PYTHONPATH })).toMatchObject({
    code: 'tests_not_run',
    detail: expect.stringMatching(/in place of the graded src\/calc.py.*--pythonpath/),
  });
});

test('--patch grades a patch on the base commit, after --setup', async () => {
  const { args, patchOf } = toy({ base: { 'conftest.py': 'import generated\n' } });
  const setup = write(
    stage.fresh(),
    '#!/bin/sh\necho generating; "$CONCORDE_GRADE_PYTHON" -c pass && touch generated.py\n',
    0o755,
  );
  const patch = write(stage.fresh(), `\ufeff${patchOf(FIX).trimEnd()}`);
  const { resolved, log } = await stage.ok(args('--patch', patch, '--setup', setup));
  expect([resolved, readLines(log)[0]]).toEqual([true, 'generating']);
});

test('--validate passes a sound case and names its flawed ids, and names the tests that make another unfit', async () => {
  const sound = await stage.ok(toy({ PASS_TO_PASS: [id('two'), '[100%]'] }).args('--validate'));
  expect(sound).toMatchObject({
    valid: true,
    problems: [],
    flawed_ids: [{ id: '[100%]', flaw: 'no_test' }],
    base: { resolved: false },
    reference: { resolved: true },
  });
  const unfit = toy({ FAIL_TO_PASS: [id('two')], PASS_TO_PASS: [id('gone')] });
  expect(await stage.ok(unfit.args('--validate'))).toMatchObject({
    valid: false,
    problems: [`${id('two')} passes at the base commit already`, `${id('gone')} is not run with the reference patch`],
  });
});

const marking = (mark) => ({
  'conftest.py': `import pytest\ndef pytest_collection_modifyitems(items):\n    for item in items: item.add_marker(pytest.mark.${mark})\n`,
});

test.each([
  ['skips the tests', marking('skip'), 'SKIPPED'],
  [
    'marks their file as not to be run',
    {
      'conftest.py':
        'import pytest\ndef pytest_collectstart(collector):\n    collector.add_marker(pytest.mark.xfail(run=False))\n',
    },
    'SKIPPED',
  ],
  ['marks them as expected to fail', marking('xfail'), 'FAILED'],
  ['gives up from within the code', { 'calc.py': 'def double(n):\n    import pytest; pytest.xfail()\n' }, 'FAILED'],
  [
    'prints results in place of pytest',
    { 'pytest.py': `print("PASSED ${id('three')}\\nPASSED ${id('two')}")\n` },
    'not run',
  ],
  [
    'turns failures into passes',
    {
      'conftest.py':
        'import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"\n',
    },
    'FAILED',
  ],
])('a change that only %s does not resolve the case', async (_how, change, status) => {
  const { args, commit } = toy();
  commit(change);
  expect(await stage.ok(args())).toMatchObject({
    resolved: false,
    fail_to_pass: { not_passed: { [id('three')]: status } },
  });
});

test('listed test files that the test patch leaves alone are put back too', async () => {
  const { args, commit } = toy({
    base: { 'tests/test_calc.py': NEW_TEST, 'test_root.py': 'def test_root(): assert False\n' },
    tests: { 'data.txt': '' },
    PASS_TO_PASS: [id('two'), 'test_root.py::test_root'],
  });
  commit({ 'tests/test_calc.py': 'def test_three(): pass\n', 'test_root.py': null, 'lib/iniconfig.py': '' });
  const { fail_to_pass, pass_to_pass } = await stage.ok(args());
  expect({ ...fail_to_pass.not_passed, ...pass_to_pass.not_passed }).toEqual({
    [id('three')]: 'FAILED',
    'test_root.py::test_root': 'FAILED',
  });
});

slowTest('eight grades of one project at once give the verdicts that they give alone', async () => {
  const { project, args, commit, leftovers } = toy();
  stage.git(project, 'tag', 'before');
  commit(FIX);
  const refs = Array.from({ length: 8 }, (_, index) => (index % 2 ? 'main' : 'before'));
  const grades = await Promise.all(refs.map((ref) => stage.ok(args('--ref', ref))));
  expect(grades.map(({ ref, resolved, pass_to_pass }) => [ref, resolved, pass_to_pass.passed])).toEqual(
    refs.map((ref) => [ref, ref === 'main', 1]),
  );
  expect(leftovers()).toEqual([]);
});

const UNIT_TESTS = `import unittest
from calc import double
class Calc(unittest.TestCase):
    def test_old(self): pass
    def test_new(self): pass
    def test_told(self):
        """Doubling works.

        At length."""
        for n in (2, 3):
            with self.subTest(n): self.assertEqual(double(n), 2 * n)
`;

test("Django's ids are unittest's names, old and new, or a docstring's first line", async () => {
  const { args } = toy({
    ...DJANGO,
    tests: { 'tests/test_calc.py': UNIT_TESTS },
    FAIL_TO_PASS: ['Doubling works.'],
    PASS_TO_PASS: ['test_old (test_calc.Calc)', 'test_new (test_calc.Calc.test_new)'],
  });
  expect(await stage.ok(args('--validate'))).toMatchObject({
    valid: true,
    base: { fail_to_pass: { not_passed: { 'Doubling works.': 'FAILED' } }, pass_to_pass: { passed: 2 }, exit_code: 1 },
  });
});

test("SymPy's ids are the bare names of functions", async () => {
  const { args } = toy({
    ...SYMPY,
    FAIL_TO_PASS: ['test_three'],
    PASS_TO_PASS: ['test_two'],
  });
  expect(await stage.ok(args('--validate'))).toMatchObject({
    valid: true,
    base: { fail_to_pass: { not_passed: { test_three: 'FAILED' } }, pass_to_pass: { passed: 1 } },
  });
});

test('a listed file in the top folder that the change deletes is not taken for one that names no test', async () => {
  const { args, commit } = toy({
    base: { 'checks.py': 'def test_kept(): pass\n' },
    PASS_TO_PASS: ['checks.py::test_kept'],
  });
  commit({ ...FIX, 'checks.py': null });
  expect(await stage.ok(args())).toMatchObject({ resolved: false, pass_to_pass: { passed: 0 } });
});
