/** @slow */
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { BUG, id, OLD_TEST, toyCase, waitAt } from '../../../support/cases.js';
import { Crashing, VICTIMS } from '../../../support/crash.js';
import { isRunning, killNow, processesOf } from '../../../support/processes.js';
import { python } from '../../../support/python.js';
import { readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();
const toy = (options) => toyCase(stage, python, options);
const withTest = (body, options) =>
  toy({ tests: { 'tests/test_calc.py': `${OLD_TEST}\ndef test_three():${body}` }, ...options });
const lacking = { 'calc.py': `import absent_library\n${BUG['calc.py']}` };

test.each([
  [
    'a missing dependency',
    { base: lacking, fix: null, PASS_TO_PASS: [] },
    'tests_not_run',
    /No module named 'absent_library'/,
  ],
  [
    'a plugin that only the target test needs',
    { tests: { 'tests/test_calc.py': `${OLD_TEST}\ndef test_three(mocker): pass\n` } },
    'tests_not_run',
    /test_three lacks what it needs: fixture 'mocker' not found/,
  ],
  [
    'a listed file that does not exist',
    { PASS_TO_PASS: ['tests/test_gone.py::test_a'], fix: null },
    'tests_not_run',
    /has no tests\/test_gone.py/,
  ],
  ['a missing base commit', { base_commit: 'f'.repeat(40) }, 'invalid_case', /lacks its base commit f{40}/],
  [
    'a test patch that does not apply',
    { test_patch: 'diff --git a/calc.py b/calc.py\n--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-no\n+yes\n' },
    'command_failed',
    /test_patch does not apply.*calc.py/,
  ],
  [
    'a test patch that leads out of the project',
    { test_patch: 'diff --git a/../x b/../x\n--- a/../x\n+++ b/../x\n@@ -1 +1 @@\n-no\n+yes\n' },
    'invalid_case',
    /\.\.\/x, which is no file of the project/,
  ],
])('%s is an error with its cause', async (_what, options, code, detail) => {
  const { args, leftovers } = toy(options);
  expect(await stage.error(args())).toMatchObject({ code, detail: expect.stringMatching(detail) });
  expect(leftovers()).toEqual([]);
});

test('so are no pytest, no interpreter, an unknown ref, a patch that does not apply and a failing set-up', async () => {
  const { args, leftovers } = toy();
  const script = (body) => write(stage.fresh(), `#!/bin/sh\n${body}\n`, 0o755);
  const cases = [
    [['--python', script('exec python3 -S "$@"')], 'tests_not_run', /pytest did not start: .*No module named pytest/],
    [['--python', 'python3'], 'command_failed', /--python names \S+python3, which does not exist/],
    [['--ref', 'nowhere'], 'command_failed', /git worktree add/],
    [['--patch', write(stage.fresh(), 'no patch\n')], 'command_failed', /the given patch does not apply/],
    [['--setup', script('echo no compiler >&2; exit 3')], 'tests_not_run', /exited with status 3: no compiler/],
  ];
  for (const [more, code, detail] of cases)
    expect(await stage.error(args(...more))).toMatchObject({ code, detail: expect.stringMatching(detail) });
  expect(leftovers()).toEqual([]);
});

test.each([
  ['an import error', lacking, {}, /could not load tests\/test_calc.py.*absent_library/s],
  ['an import error, in a case without a reference patch,', lacking, { fix: null }, /absent_library/],
  [
    'the lack of what the fix would add',
    {},
    {
      fix: null,
      tests: { 'tests/test_calc.py': OLD_TEST, 'tests/test_new.py': 'from calc import triple\n' },
      FAIL_TO_PASS: [id('three'), 'tests/test_new.py::test_a'],
    },
    /cannot import name/,
  ],
  ['a crash', { 'calc.py': 'import os\ndef double(n):\n    os.abort()\n' }, {}, /ended with status -6/],
])('%s that the graded code causes is an unresolved case that shows it', async (_what, change, options, shown) => {
  const { args, commit } = toy(options);
  commit(change);
  const { json, stderr } = await stage.cli(args());
  expect(json).toMatchObject({ resolved: false, fail_to_pass: { not_passed: { [id('three')]: 'not run' } } });
  expect(stderr).toMatch(shown);
});

test.each(['SIGKILL', 'SIGINT'])('a pytest that gets %s from outside gives no verdict', async (signal) => {
  const gate = stage.gate('test');
  const grading = stage.start(withTest(waitAt('test')).args());
  process.kill(await gate.reached(), signal);
  expect((await grading.done).json.error).toMatchObject({
    code: 'tests_killed',
    detail: expect.stringContaining(signal),
  });
});

test('a timeout keeps the output in place of an older log, and leaves neither worktree nor process', async () => {
  const { project, args, leftovers } = toy();
  const log = write(join(project, '.concorde/runs/e2e/grade-toy__calc-1.log'), 'older');
  const slow = write(
    stage.fresh(),
    '#!/bin/sh\necho out; echo "err $A_TOKEN" >&2; setsid sleep 600 & sleep 600\n',
    0o755,
  );
  const grading = stage.start(args('--python', slow, '--timeout', '0.5'), { A_TOKEN: 'Secret-1234' });
  const { error } = (await grading.done).json;
  expect(error).toMatchObject({
    code: 'grade_timeout',
    log,
    stdout: 'out\n',
    detail: expect.stringMatching(/toy__calc-1 at main.* 0.5 seconds/),
  });
  expect([readFileSync(log, 'utf8'), leftovers(), processesOf(await grading.id())]).toEqual([
    'out\n\nerr [A_TOKEN]\n',
    [],
    [],
  ]);
});

test('a test that leaves a server and a thread running, and prints bytes that are no text, is graded all the same', async () => {
  const { args } = withTest(`
    import os, subprocess, threading, time
    server = subprocess.Popen(["sleep", "600"], start_new_session=True)
    open(os.environ["PID_FILE"], "w").write(str(server.pid))
    threading.Thread(target=time.sleep, args=(600,)).start()
    os.write(1, b"\\xff\\xfe" * 100000)
`);
  const PID_FILE = stage.fresh();
  expect(await stage.ok(args(), { PID_FILE })).toMatchObject({ resolved: true, exit_code: 0 });
  expect(isRunning(readFileSync(PID_FILE, 'utf8'))).toBe(false);
});

test('a worktree that cannot be removed is listed, with the earlier error, and the log is still written', async () => {
  const { project, args } = toy();
  const git = stage.program(
    'git',
    `#!/bin/sh\n[ "$2" = remove ] && { mkdir -p "$5"; exit 1; }\nPATH=\${PATH#*:} exec git "$@"\n`,
  );
  const slow = write(stage.fresh(), '#!/bin/sh\necho out; sleep 600\n', 0o755);
  const error = await stage.error(args('--python', slow, '--timeout', '0.2'), git);
  expect(error).toMatchObject({
    code: 'cleanup_failed',
    left: [`the registration of ${error.worktree} in ${project}`, `the folder ${join(error.worktree, '..')}`],
    cause: { code: 'grade_timeout' },
    detail: expect.stringContaining('0.2 seconds'),
  });
  expect(readLines(error.cause.log)).toEqual(['out']);
  rmSync(join(error.worktree, '..'), { recursive: true });
});

test('the worktree is gone after a cancel, and after a crash of everything the grade is made again', async () => {
  const { args, leftovers } = withTest(waitAt('test'));
  let gate = stage.gate('test');
  const { id: cancelled } = await stage.ok(args('--detach'));
  await gate.reached();
  expect(leftovers()).toHaveLength(2);
  await stage.ok(['cancel', cancelled]);
  expect([leftovers(), processesOf(cancelled)]).toEqual([[], []]);

  gate = stage.gate('test');
  const grading = new Crashing(stage, args());
  await gate.reached();
  const all = processesOf(await grading.id);
  await grading.crash(VICTIMS['all of them with the supervisor'], () => killNow(...all).then(gate.open));
  expect([(await grading.result()).resolved, leftovers()]).toEqual([true, []]);
});
