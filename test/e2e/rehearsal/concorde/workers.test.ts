// How the stand-in launches, judges and records workers, shown with the fast program.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { until } from '../../../support/processes.js';
import { write } from '../../../support/stage.js';
import { codes, deepest, openTask } from '../../../support/stand-in-workers.js';
import { useStage } from '../../../support/use-stage.js';
import { fastPi, fastPiRounds } from '../../../support/workers.js';

const stage = useStage();
let project: string;
beforeAll(async () => {
  ({ project } = await stage.prepare());
});
const open = (configuration = {}) => openTask(stage, project, configuration);
const prompts = ({ rounds }) => rounds.map(({ content }) => content.data.prompt);

test('a worker has its own session, scratch folder and environment, and leaves its records', async () => {
  const env = { ...fastPi(stage, { cost: 0.25 }), OTHER_API_KEY: 'key', HTTPS_PROXY: 'http://127.0.0.1:1', MINE: '1' };
  const { status, run_id, worker_runs, worker, workers } = await (await open()).run('survey', env);
  expect([status, worker.status]).toEqual(['ok', 'ok']);
  const [id] = worker_runs;
  expect(id).toMatch(/^w-\d{8}T\d{6}-[0-9a-f]{6}$/);

  const [{ pid, sid, cwd, argv, env: seen }] = fastPiRounds(env);
  const scratch = dirname(cwd);
  expect(sid).toBe(pid);
  expect(basename(scratch)).toMatch(new RegExp(`^concorde-${id.slice(-6)}-`));
  expect(existsSync(scratch)).toBe(false);
  const { PWD, SHLVL, _, ...inherited } = seen;
  expect(inherited).toEqual({
    PATH: stage.env.PATH,
    LANG: 'C.UTF-8',
    HOME: `${scratch}/home`,
    TMPDIR: `${scratch}/tmp`,
    CLAUDE_CODE_TMPDIR: `${scratch}/tmp`,
    PI_CODING_AGENT_DIR: `${scratch}/config`,
    PI_OFFLINE: '1',
    PI_SKIP_VERSION_CHECK: '1',
    PI_TELEMETRY: '0',
    ANTHROPIC_API_KEY: 'not-a-real-key',
    OTHER_API_KEY: 'key',
    HTTPS_PROXY: 'http://127.0.0.1:1',
    NO_PROXY: '127.0.0.1',
    no_proxy: '127.0.0.1',
  });
  expect(argv.join(' ')).toBe(
    `-p --mode json --no-extensions -e ${scratch}/control/permission.ts --no-context-files --no-skills ` +
      `--no-prompt-templates --tools read,ls,concorde_result --session-dir ${scratch}/config/sessions ` +
      `--session-id ${id} --model rehearsal/deep-1 --thinking high`,
  );

  expect(workers).toMatchObject([
    {
      status: { run_id: id, operation_run_id: run_id, backend: 'pi', phase: 'finished', round: 1, status: 'ok' },
      trace: {
        id,
        kind: 'worker-run',
        status: 'ok',
        error: null,
        usage: { cost_usd: null },
        metadata: { operation: 'survey', worker: 'worker', model: 'deep', modules: ['module.project'] },
        content: { data: { local_model: 'rehearsal/deep-1', worker_result: worker, transcript: 'transcript.jsonl' } },
      },
      rounds: [{ kind: 'worker-round', usage: { tokens_in: 1000, tokens_out: 100, cost_usd: 0.25, turns: 1 } }],
    },
  ]);
  for (const file of ['brief.md', 'grant.json', 'rounds/1/stderr.log'])
    expect(existsSync(join(workers[0].folder, file))).toBe(true);
});

test("an Operation's result is its worker's answer", async () => {
  const task = await open();
  const modules = [{ id: 'module.other', title: 'Other', files: ['cart/basket.py'], uses: [] }];
  expect((await task.run('survey', fastPi(stage, { output: { modules } }))).output.modules).toEqual(modules);
  const finding = {
    kind: 'unpromised',
    severity: 'blocking',
    subject: 'x',
    detail: 'Only one saw it.',
    suggestion: null,
  };
  const panel = await task.run('spec_panel', fastPi(stage, { worker: 'reviewer2', output: { findings: [finding] } }));
  expect(panel.output.modules[0].findings).toContainEqual(finding);
  const idle = await task.run('specify', fastPi(stage, { idle: true, output: { summary: 'No.' } }), '--intent', 'Mend');
  expect(idle.output).toMatchObject({ summary: 'No.', changed_documents: [] });
});

test.each([
  [{ crash: 'It broke' }, 'failed', ['pi_failed', 'pi_failed', 'pi_error'], /It broke/],
  [{ error: { status: 429, message: 'No quota' } }, 'failed', ['pi_failed', 'pi_failed', 'pi_error'], /429 .*No quota/],
  [{ invalid: true }, 'failed', ['worker_result_invalid', 'worker_result_invalid'], /summary is missing/],
  [{ stray: 'cart/new.py' }, 'failed', ['audit_violation', 'audit_violation'], /cart\/new\.py/],
  [{ status: 'blocked' }, 'blocked', ['worker_blocked', 'worker_blocked', 'cannot_do'], /cannot be done/],
  [{ status: 'failed' }, 'failed', ['worker_failed', 'worker_failed', 'cannot_do'], /cannot be done/],
])('a worker with %j is not run again, and its run ends %s', async (fault, ending, chain, detail) => {
  const { status, error, workers } = await (await open()).run('code_to_spec', fastPi(stage, fault));
  expect([status, codes(error)]).toEqual([ending, chain]);
  expect([error.level, error.causes[0].level]).toEqual(['operation', 'workers']);
  expect(deepest(error).detail).toMatch(detail);
  expect(workers).toMatchObject([{ trace: { status, error: error.causes[0] }, rounds: [{ status }] }]);
});

test('a program that is missing, or does not start, is named', async () => {
  const task = await open();
  const missing = await task.run('survey', { CONCORDE_PI: stage.fresh() });
  expect([codes(missing.error), missing.workers]).toEqual([['worker_model_unavailable', 'backend_missing'], []]);
  const broken = await task.run('survey', { CONCORDE_PI: write(stage.fresh(), '#!/no/such/shell\n', 0o755) });
  expect(codes(broken.error)).toEqual(['launch_failed', 'launch_failed']);
});

test('a round that outlasts its timeout is killed', async () => {
  const task = await open({ limits: { timeout_seconds: 1 } });
  const { error, workers } = await task.run('survey', fastPi(stage, { hang: true }));
  expect(codes(error)).toEqual(['worker_timeout', 'worker_timeout']);
  expect(workers[0].rounds).toMatchObject([{ outcome: 'timed_out', content: { data: { exit: -9 } } }]);
});

test('a repair resumes the session, as often as the limits allow', async () => {
  const mended = await (await open()).run('code_to_spec', fastPi(stage, { idle: true, rounds: 1 }));
  expect([mended.status, prompts(mended.workers[0])]).toEqual(['ok', ['initial', 'repair']]);
  expect(mended.workers[0].transcript.filter(({ message }) => message?.role === 'user')).toHaveLength(2);
  const never = await (await open({ limits: { rounds: 2 } })).run('code_to_spec', fastPi(stage, { idle: true }));
  expect([never.status, prompts(never.workers[0])]).toEqual(['failed', ['initial', 'repair', 'repair']]);
});

test("a panel's reviewers run at the same time, and have no usage or transcript until they end", async () => {
  const [task, gate, env] = [await open(), stage.gate('reviewers'), fastPi(stage, { gate: 'reviewers' })];
  const running = task.run('spec_panel', env, '--reviewers', '3');
  await until('three reviewers', () => fastPiRounds(env).length === 3);
  const live = { status: { phase: 'worker' }, trace: { status: 'running' }, transcript: [] };
  expect(task.workers()).toMatchObject(Array(3).fill({ ...live, rounds: [{ usage: { cost_usd: null } }] }));
  gate.open();
  const { status, workers } = await running;
  const names = workers.map(({ trace }) => trace.metadata.worker).sort();
  expect([status, names]).toEqual(['ok', ['reviewer1', 'reviewer2', 'reviewer3']]);
});

test('one failed reviewer fails the panel', async () => {
  const env = fastPi(stage, { worker: 'reviewer2', crash: true });
  const { status, error, output, workers } = await (await open()).run('spec_panel', env);
  expect([status, output.verdict]).toEqual(['failed', 'incomplete']);
  expect(codes(error)).toEqual(['panel_incomplete', 'panel_short', 'pi_failed', 'pi_failed', 'pi_error']);
  expect(workers.map(({ trace }) => trace.status).sort()).toEqual(['failed', 'ok']);
});

test.each([
  ['survey', 1],
  ['spec_panel', 2],
])('a cancelled %s ends its workers and their records', async (operation, count) => {
  const [task, env] = [await open(), fastPi(stage, { hang: true })];
  const runner = task.start(['run', operation], env);
  await until('the workers', () => fastPiRounds(env).length === count);
  runner.kill('SIGTERM');
  expect(JSON.parse((await runner).stdout).error.code).toBe('cancelled');
  const ended = { trace: { outcome: 'interrupted' }, rounds: [{ outcome: 'interrupted' }] };
  expect(task.workers()).toMatchObject(Array(count).fill(ended));
  for (const { pid, cwd } of fastPiRounds(env))
    expect([existsSync(`/proc/${pid}`), existsSync(cwd)]).toEqual([false, false]);
});

test("the checkout says which programs a worker lacks and whether it is built, under Concorde's names", async () => {
  const program = `
import json, pathlib, sys
sys.path.insert(0, "src")
from concorde.distribution.build import BuildError, verify_fresh
from concorde.worker_harness.pi_backend import prerequisites
from concorde.worker_harness.workers import WorkerRequest
here = pathlib.Path.cwd()
request = WorkerRequest(worktree=here, task_type="understand", grant={}, instructions="")
verify_fresh(here)
try:
    verify_fresh(here.parent)
except BuildError as error:
    print(json.dumps([prerequisites(request, here), prerequisites(request._replace(pi="absent"), here), error.code]))`;
  const options = { cwd: stage.env.CONCORDE_CHECKOUT, env: stage.env, extendEnv: false };
  expect(JSON.parse((await execa('python3', ['-B', '-c', program], options)).stdout)).toEqual([
    [{ pi: stage.env.CONCORDE_PI }, []],
    [{ pi: 'absent' }, [expect.stringContaining('CONCORDE_PI')]],
    'stale_build',
  ]);
});
