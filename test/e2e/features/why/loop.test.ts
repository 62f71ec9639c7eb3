// From a red result to its cause, and on to the fix.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { slowTest } from '../../../support/chaos.js';
import { write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { fastPi } from '../../../support/workers.js';

const stage = useStage();

/** A project, and a checkout of its own to edit. */
async function workbench() {
  const checkout = stage.fresh('concorde');
  cpSync(stage.env.CONCORDE_CHECKOUT, checkout, { recursive: true });
  const env = { CONCORDE_CHECKOUT: checkout };
  const edit = (file, from, to) => {
    const [path, text] = [join(checkout, file), readFileSync(join(checkout, file), 'utf8')];
    expect(text).toContain(from);
    write(path, text.replace(from, to));
  };
  return { checkout, env, edit, ...(await stage.ok(stage.prepareArgs(), env)) };
}

const SCAFFOLD = ['src/concorde/method/scaffold.py', 'proposed["title"]', 'proposed["name"]'];
const lastLine = (text) => text.trimEnd().split('\n').at(-1);

/** As a shell reads a command that `why` gives. */
const argsOf = (command) =>
  execFileSync('sh', ['-c', `printf '%s\\0' ${command}`], { encoding: 'utf8' })
    .split('\0')
    .slice(1, -1);

test('an edit breaks a step, `why` finds the line, and the command that it gives tests the fix and repeats no step', async () => {
  const { env, edit, project } = await workbench();
  edit(...SCAFFOLD);
  const red = await stage.cli(
    ['run', project, '--via', 'driver', '--reinstall', '--max-total-cost', '9', '--fail-under', '1'],
    env,
  );
  expect([red.status, red.json.gate.passed]).toEqual([3, false]);
  expect(lastLine(red.stderr)).toBe("Root cause in scaffold: unexpected_error: KeyError: 'name'");

  const why = await stage.ok(['why', project], env);
  expect(why).toMatchObject({
    execution: red.json.execution,
    verdict: 'failed',
    root_cause: { code: 'unexpected_error', detail: "KeyError: 'name'", step: 'scaffold', worker: null },
  });
  expect(why.chain.at(-1).evidence).toContainEqual(
    expect.objectContaining({ ref: expect.stringMatching(/scaffold\.py:\d+$/) }),
  );
  expect(why.evidence[0].last.join('\n')).toMatch(/proposed\["name"\].*KeyError: 'name'$/s);

  edit(SCAFFOLD[0], SCAFFOLD[2], SCAFFOLD[1]);
  const old = await stage.cli(['run', project, '--via', 'driver', '--retry', 'scaffold'], env);
  expect(old.json).toMatchObject({ status: 'failed', warnings: [expect.stringMatching(/scaffold\.py.*--reinstall/)] });
  expect(old.stderr).toContain(old.json.warnings[0]);

  const retry = argsOf(why.next.at(-1));
  expect(retry).toEqual([
    'run',
    project,
    '--via',
    'driver',
    '--max-total-cost',
    '9',
    '--reinstall',
    '--retry',
    'scaffold',
  ]);
  const green = await stage.ok([...retry, '--fail-under', '1'], env);
  expect([green.status, green.gate, green.warnings]).toEqual(['ok', { passed: true, failures: [] }, undefined]);
  const { runs } = await stage.ok(['watch', green.execution]);
  expect(runs.filter(({ run }) => run.includes('-survey-'))).toHaveLength(1);
  expect(runs.filter(({ folder }) => !existsSync(join(folder, 'result.json')))).toEqual([]);
  expect(stage.git(project, 'status', '--porcelain')).toBe('');

  expect((await stage.ok(['why', project])).verdict).toBe('passed');
  const logOf = async (target) =>
    (await stage.ok(['logs', target])).outputs.find(({ name }) => name === 'driver: stdout').text;
  expect(JSON.parse(await logOf(red.json.execution)).result.reported.status).toBe('failed');
  expect(JSON.parse(await logOf(project)).result.reported.status).toBe('ok');
  expect((await stage.cli(['resume', red.json.execution, '--fail-under', '1'])).status).toBe(3);
});

slowTest(
  "a changed workflow script reaches the task's worktree, and an earlier run keeps its own transcript",
  async () => {
    const { env, edit, project, worktree } = await workbench();
    edit(...SCAFFOLD);
    const red = await stage.ok(['run', project, '--reinstall'], env);
    edit(SCAFFOLD[0], SCAFFOLD[2], SCAFFOLD[1]);
    edit('src/concorde/method/brownfield.js.in', 'if (!args.module)', '/* mended */ if (!args.module)');
    const green = await stage.ok(['run', red.execution, '--reinstall', '--retry', 'scaffold'], env);
    expect([green.status, green.problems]).toEqual(['ok', []]);
    expect(readFileSync(join(worktree, '.claude/workflows/concorde-brownfield.js'), 'utf8')).toContain('/* mended */');

    const saidIn = async (target) => (await stage.ok(['session', 'show', target])).rounds[0].texts.join('\n');
    expect(await saidIn(red.execution)).toContain('Status: failed');
    expect(await saidIn(project)).toContain('Status: ok');
    expect((await stage.ok(['status', worktree])).executions).toMatchObject([{ id: green.execution }]);
    const { execution, transcripts } = await stage.ok(['logs', project, '--step', 'survey']);
    expect([execution, transcripts.flatMap(({ step }) => step ?? [])]).toEqual([red.execution, ['survey']]);
    expect(await stage.error(['logs', project, '--step', 'surve'])).toMatchObject({
      code: 'unknown_step',
      known: expect.stringContaining('survey'),
    });
  },
);

slowTest('an old green result is never passed off as the test of an edit', async () => {
  const { env, edit, project } = await workbench();
  const run = ['run', project, '--via', 'driver', '--reinstall', '--fail-under', '1'];
  // A folder of this name does not make a project a campaign.
  mkdirSync(join(project, 'trials'));
  expect((await stage.ok(run, env)).steps_run).toBe(8);

  edit(...SCAFFOLD);
  expect(await stage.cli([...run, '--retry', 'scaffold'], env)).toMatchObject({
    status: 3,
    json: { status: 'ok', steps_run: 0, warnings: [expect.stringMatching(/^No step ran.*--restart/)] },
  });

  edit('src/concorde/workflows/step.py', '    deadline = ', '    absent()\n    deadline = ');
  expect(await stage.error([...run, '--restart', 'survey=second'], env)).toMatchObject({
    code: 'no_result',
    detail: expect.stringContaining('survey did not run again'),
  });

  edit('src/concorde/workflows/step.py', 'absent()', 'absent(');
  const { execution } = await stage.error([...run, '--restart', 'survey=second', '--timeout', '500'], env);
  const why = await stage.ok(['why', execution]);
  expect(why).toMatchObject({ verdict: 'failed', root_cause: { detail: expect.stringMatching(/^SyntaxError/) } });
  expect(argsOf(why.next.at(-1)).slice(4)).toEqual([
    ...['--restart', 'survey=second', '--timeout', '500', '--checkout', env.CONCORDE_CHECKOUT, '--reinstall'],
  ]);
  expect((await stage.error([...run, '--workflow', 'greenfield'], env)).code).toBe('script_missing');

  rmSync(join(stage.env.CONCORDE_E2E_HOME, 'executions', execution, 'result.json'));
  expect(await stage.ok(['why', execution])).toMatchObject({ verdict: 'unjudged', cause: 'record_invalid' });
  expect((await stage.ok(['logs', execution, '--follow'])).execution).toBe(execution);
});

slowTest('an installer that crashes names its exception, and a stale build is warned of', async () => {
  const { env, edit, project, checkout } = await workbench();
  write(join(checkout, 'prompts/new.md'), 'More.');
  stage.gate('survey', 'fail');
  const stale = await stage.ok(['run', project, '--via', 'driver', '--model', 'haiku'], env);
  stage.gate('survey').open();
  expect(stale.warnings).toEqual([
    expect.stringContaining('--model can have no effect'),
    expect.stringContaining('since it was built'),
  ]);

  edit('src/concorde/distribution/install.py', 'gate("install")', 'import absent');
  const { stderr, json } = await stage.cli(['run', project, '--via', 'driver', '--reinstall'], env);
  const exception = "ModuleNotFoundError: No module named 'absent'";
  expect(json.error).toMatchObject({
    code: 'command_failed',
    step: 'install',
    detail: expect.stringContaining(exception),
  });
  expect(lastLine(stderr)).toContain(exception);
  expect(await stage.ok(['why', json.error.execution])).toMatchObject({
    verdict: 'failed',
    root_cause: { detail: exception, step: 'install' },
    traceback: expect.stringContaining('import absent'),
  });
});

slowTest(
  "a worker's failure is explained by what it did last, also in a project that this home never drove",
  async () => {
    const { project } = await stage.prepare();
    await stage.ok(['run', project, '--via', 'driver'], fastPi(stage, { status: 'failed', operation: 'code_to_spec' }));
    for (const env of [{}, { CONCORDE_E2E_HOME: stage.fresh('home') }]) {
      const why = await stage.ok(['why', project], env);
      expect(why.root_cause).toMatchObject({
        step: expect.stringMatching(/^describe:/),
        worker: expect.stringMatching(/^w-/),
      });
      expect(why.chain.length).toBeGreaterThan(1);
      expect(why.evidence[0]).toMatchObject({ file: expect.stringContaining(why.root_cause.worker) });
      expect(why.evidence[0].last).toContainEqual(expect.stringMatching(/^concorde_result: status: failed/));
    }
  },
);

test('a name of nothing is refused with the kinds of name that there are', async () => {
  for (const command of ['why', 'logs', 'report']) {
    expect(await stage.error([command, stage.fresh()])).toMatchObject({
      code: 'no_execution',
      detail: expect.stringContaining('<campaign>/<number>'),
    });
  }
  expect((await stage.error(['why', 'run-20200101-000000-000000'])).code).toBe('no_execution');
});
