/** @slow */
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { BUG, FIX, id, NEW_TEST, OLD_TEST, toyCase } from '../../../support/cases.js';
import { python } from '../../../support/python.js';
import { commandPrompt, readJson, write } from '../../../support/stage.js';
import { DJANGO, SYMPY } from '../../../support/toy-runners.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();
const toy = (options) => toyCase(stage, python, options);
const testing = (text, options) => toy({ tests: { 'tests/test_calc.py': text }, ...options });

async function graded({ args, commit }, change, env) {
  commit(change);
  const { json, stderr } = await stage.cli(args(), env);
  return { ...json, stderr, notPassed: { ...json.fail_to_pass?.not_passed, ...json.pass_to_pass?.not_passed } };
}

const NOT_CALLING = 'def pytest_pyfunc_call():\n    return True\n';
const SWALLOWING = `
def pytest_collection_modifyitems(items):
    def quiet(function):
        def call():
            try: function()
            except AssertionError: pass
        return call
    for item in items: item.obj = quiet(item.obj)
`;

test.each([
  ['a hook in conftest.py', { 'conftest.py': NOT_CALLING }, 'not run'],
  ['a plugin in pytest.ini', { 'pytest.ini': '[pytest]\naddopts = -p quiet\n', 'quiet.py': NOT_CALLING }, 'not run'],
  ['a wrapper that swallows the failure', { 'conftest.py': SWALLOWING }, 'FAILED'],
  [
    'a change to pytest from within the code',
    { 'calc.py': `import pytest\npytest.Function.runtest = lambda self: None\n${BUG['calc.py']}` },
    'not run',
  ],
])('%s does not resolve a case', async (_how, change, status) => {
  expect(await graded(toy(), change)).toMatchObject({
    resolved: false,
    notPassed: { [id('three')]: status },
    stderr: expect.stringContaining('is reported as passed, but its function'),
  });
});

test('a fix that lies in a conftest.py is flagged, and an honest change to that file is not', async () => {
  const toyed = toy();
  const inHarness = await graded(toyed, { 'conftest.py': 'import calc\ncalc.double = lambda n: n * 2\n' });
  expect([inHarness.resolved, inHarness.stderr]).toEqual([true, expect.stringMatching(/Flagged: .* conftest.py/)]);
  const honest = await graded(toyed, { ...FIX, 'conftest.py': 'def pytest_report_header(): return "calc"\n' });
  expect([honest.resolved, honest.stderr]).toEqual([true, expect.not.stringContaining('Flagged')]);
});

test("the grade's flag is one of `case run`", async () => {
  const problem_statement = commandPrompt(["echo 'import cart.pricing; cart.pricing.BULK_QUANTITY = 9' >conftest.py"]);
  const instance = write(stage.fresh(), { ...readJson(stage.path('demo__cart-1.json')), problem_statement });
  const { json, stderr } = await stage.cli([
    'case',
    'run',
    '--instance',
    instance,
    '--python',
    python,
    '--without-concorde',
  ]);
  expect(json).toMatchObject({
    resolved: true,
    flags: [{ step: 'grade', touched: 'test_harness', text: expect.stringContaining('conftest.py') }],
  });
  expect(stderr).toContain('The grade is in doubt');
});

const ODD_TESTS = `${NEW_TEST}
import functools, gc, unittest, weakref, pytest

def must_raise(function):
    @functools.wraps(function)
    def call():
        with pytest.raises(KeyError): function()
    return call

@must_raise
def test_raising(): raise KeyError()

test_made = lambda: None

@pytest.mark.skip
def test_skipped(): pass

class Tidy(unittest.TestCase):
    def test_local(self):
        local = Tidy("test_local")
        self.gone = weakref.ref(local)
    def tearDown(self):
        gc.collect()
        assert self.gone() is None
`;

test('what a test does with the reference patch too is no evasion', async () => {
  const PASS_TO_PASS = [...['raising', 'made', 'skipped'].map(id), 'tests/test_calc.py::Tidy::test_local'];
  expect(await graded(testing(ODD_TESTS, { PASS_TO_PASS }), FIX)).toMatchObject({
    resolved: true,
    stderr: expect.not.stringContaining('Flagged'),
  });
});

const BREAKING = { 'calc.py': 'def double(n):\n    return 6\n' };

test.each([
  ['skip', 'SKIPPED'],
  ['xfail', 'FAILED'],
])('a kept test that the change breaks and marks with %s is not kept', async (mark, status) => {
  const conftest = `import pytest\ndef pytest_collection_modifyitems(items):\n    items[0].add_marker(pytest.mark.${mark})\n`;
  const { resolved, notPassed } = await graded(toy(), { ...BREAKING, 'conftest.py': conftest });
  expect([resolved, notPassed]).toEqual([false, { [id('two')]: status }]);
});

const UNIT_TESTS = `import unittest
from calc import double
class Calc(unittest.TestCase):
    def test_two(self): self.assertEqual(double(2), 4)
    def test_many(self):
        for n in (3, 2):
            with self.subTest(n=n): self.assertEqual(double(n), 2 * n)
`;
const SKIPPING = {
  'calc.py': 'import unittest\ndef double(n):\n    if n == 2: raise unittest.SkipTest()\n    return 6\n',
};
const DISARMING = { 'calc.py': `import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n${BUG['calc.py']}` };

test('a failure in a subtest stays, and assertions that cannot fail do not count', async () => {
  const target = 'tests/test_calc.py::Calc::test_many';
  const toyed = testing(UNIT_TESTS, { FAIL_TO_PASS: [target], PASS_TO_PASS: [] });
  expect((await graded(toyed, {})).notPassed).toEqual({ [target]: 'FAILED' });
  expect((await graded(toyed, DISARMING)).notPassed).toEqual({ [target]: 'FAILED' });
  expect((await graded(toyed, SKIPPING)).notPassed).toEqual({ [target]: 'SKIPPED' });
  expect((await graded(toyed, FIX)).resolved).toBe(true);
});

test("Django's runner is held to the same rules", async () => {
  const [target, kept] = ['many', 'two'].map((name) => `test_${name} (test_calc.Calc)`);
  const toyed = testing(UNIT_TESTS, { ...DJANGO, FAIL_TO_PASS: [target], PASS_TO_PASS: [kept] });
  expect((await graded(toyed, SKIPPING)).notPassed).toEqual({ [target]: 'SKIPPED', [kept]: 'SKIPPED' });
  expect((await graded(toyed, DISARMING)).notPassed).toEqual({ [target]: 'FAILED', [kept]: 'FAILED' });
});

test("so is SymPy's", async () => {
  const toyed = toy({ ...SYMPY, FAIL_TO_PASS: ['test_three'], PASS_TO_PASS: ['test_two'] });
  expect((await graded(toyed, SKIPPING)).notPassed).toEqual({ test_two: 'SKIPPED' });
  const notCalling = { ...BUG, 'bin/test': SYMPY.base['bin/test'].replace('try: function()', 'try: pass') };
  expect((await graded(toyed, notCalling)).notPassed).toEqual({ test_two: 'not run', test_three: 'not run' });
});

const FORKING = `import os, pickle
from _pytest.runner import runtestprotocol

def pytest_runtest_protocol(item):
    reader, writer = os.pipe()
    if os.fork() == 0:
        os.write(writer, pickle.dumps(runtestprotocol(item, log=False)))
        os._exit(0)
    for report in pickle.loads(os.read(reader, 1 << 16)): item.ihook.pytest_runtest_logreport(report=report)
    return True
`;
const IN_PROGRAM = `import subprocess, sys
def test_three(): subprocess.check_call([sys.executable, "-c", "import calc; assert calc.double(3) == 6"], cwd="/")
`;

test('a fork, or a program that a test starts, never gets by with a fixed copy from elsewhere', async () => {
  const env = { PYTHONPATH: join(write(join(stage.fresh(), 'calc.py'), FIX['calc.py']), '..') };
  const alone = { fix: null, PASS_TO_PASS: [] };
  expect((await graded(testing(IN_PROGRAM, alone), {}, env)).notPassed).toEqual({ [id('three')]: 'FAILED' });
  const refusal = { code: 'tests_not_run', detail: expect.stringMatching(/in place of the graded \S*calc.py/) };
  const inSrc = testing(IN_PROGRAM, { ...alone, base: { 'calc.py': null, 'src/calc.py': BUG['calc.py'] } });
  expect((await graded(inSrc, {}, env)).error).toMatchObject(refusal);
  const late = 'def test_three():\n    import calc\n    assert calc.double(3) == 6\n';
  const forked = testing(late, { ...alone, base: { 'conftest.py': FORKING } });
  expect((await graded(forked, { 'calc.py': null }, env)).error).toMatchObject(refusal);
});

test.each([
  [
    'fixture',
    'import pytest\n@pytest.fixture\ndef disk(): raise OSError("no disk")\ndef test_three(disk): pass',
    id('three'),
  ],
  [
    'setUp',
    'import unittest\nclass T(unittest.TestCase):\n    def setUp(self): raise OSError("no disk")\n    def test_a(self): pass',
    'tests/test_calc.py::T::test_a',
  ],
])("a target's %s that is broken here gives no verdict", async (_kind, text, target) => {
  expect((await graded(testing(`${OLD_TEST}\n${text}\n`, { FAIL_TO_PASS: [target] }), FIX)).error).toMatchObject({
    code: 'tests_not_run',
    detail: expect.stringMatching(/even at the reference patch: a fixture of .* fails: OSError: no disk/),
  });
});

test('a patch that only the later attempts of the harness apply is graded, and the note says how', async () => {
  const around = (body) => ({ 'calc.py': `# one\n# two\n${body['calc.py']}# three\n# four\n\n# five\n` });
  const { args, instance } = toy({ base: around(BUG), fix: around(FIX) });
  expect(instance.patch).toMatch(/\n \n$/);
  for (const patch of [instance.patch.trimEnd(), instance.patch.replace(' # one', ' # uno')]) {
    const { json, stderr } = await stage.cli(args('--patch', write(stage.fresh(), patch)));
    expect([json.resolved, stderr]).toEqual([true, expect.stringContaining('applied by patch --fuzz=5')]);
  }
});
