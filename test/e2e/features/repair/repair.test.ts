/** @slow */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { chaosEach } from '../../../support/chaos.js';
import { Crashing, VICTIMS } from '../../../support/crash.js';
import { NAMED } from '../../../support/named.js';
import { killNow } from '../../../support/processes.js';
import { readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { NO_WORK } from '../../../support/workers.js';

const stage = useStage();

const ORDER = [
  'task open',
  'run spec_panel',
  'run specify',
  'run spec_panel',
  'task-validation',
  'delivery',
  'task merge',
];
const STEPS = ['spec_panel', 'specify', 'spec_panel_again', 'task-validation', 'delivery'];

let prepared = null;
/** A project with an empty Spec, which the first review finds wanting. */
async function setUp() {
  prepared ??= await stage.prepare();
  const project = stage.fresh('project');
  execFileSync('cp', ['-a', prepared.project, project]);
  const journal = stage.journal();
  const calls = () =>
    readLines(journal.env.STAND_IN_JOURNAL)
      .map((line) => JSON.parse(line))
      .filter(({ argv }) => argv[1] !== 'show');
  const order = () => calls().map(({ argv }) => argv.slice(0, 2).join(' '));
  return { project, args: ['repair-specs', project], env: journal.env, calls, order };
}

async function withGate(point, content, action) {
  const gate = stage.gate(point, content);
  return action().finally(gate.open);
}

test('with changes required twice, the five runs go in order in the worktree, and the task is merged', async () => {
  const { project, args, env, calls, order } = await setUp();
  const round = await withGate('specify', 'ask', () => stage.ok(args, env));
  expect(round).toEqual({
    task: 'repair-specs',
    modules: ['module.project'],
    steps: STEPS.map((step) => ({
      step,
      run: expect.stringMatching(/^r-/),
      status: 'ok',
      summary: expect.any(String),
      ...(step.includes('panel') && { verdict: 'changes_required' }),
    })),
    stopped_at: null,
    task_end: 'merged',
    ...NO_WORK,
    ...NAMED,
    workers_cost_usd: 0.0005,
    workers: Array(5).fill(expect.objectContaining({ status: 'ok' })),
  });
  expect(order()).toEqual(ORDER);
  const worktree = join(project, '.claude/worktrees/repair-specs');
  expect(calls().map(({ cwd }) => cwd)).toEqual([project, ...STEPS.map(() => worktree), project]);
  expect(calls()[2].argv.slice(2)).toEqual([
    '--modules',
    'module.project',
    '--input',
    round.steps[0].run,
    '--intent',
    expect.stringContaining('never the code'),
  ]);
  expect(calls().flatMap(({ argv }) => argv)).not.toContain('--task');
  expect(stage.git(project, 'log', '--format=%s')).toContain('concorde: deliver repair-specs');
  expect(await stage.error(args)).toMatchObject({ code: 'command_failed', concorde_code: 'branch_exists' });
});

test('an accepted first review is the only run, and a repair that changes nothing the last; the task is then closed', async () => {
  const { project, args, env, calls } = await setUp();
  await withGate('specify', 'idle', () =>
    withGate('task-close-half', 'fail', () => stage.error([...args, '--task', 'idle'])),
  );
  const idle = await stage.ok([...args, '--task', 'idle']);
  expect(idle).toMatchObject({
    steps: [{}, { step: 'specify', status: 'ok' }],
    stopped_at: null,
    task_end: 'closed',
  });
  await stage.ok(args);
  const { steps, ...rest } = await stage.ok([...args, '--task', 'again', '--modules', 'module.project'], env);
  expect([steps.map(({ verdict }) => verdict), rest]).toMatchObject([
    ['accepted'],
    { stopped_at: null, task_end: 'closed' },
  ]);
  expect(calls().at(-1).argv).toEqual([
    'task',
    'close',
    'again',
    '--completed',
    '--note',
    expect.stringContaining(steps[0].run),
  ]);
  expect(existsSync(join(project, '.concorde/history/again'))).toBe(true);
});

test('a blocked repair stops the round; the same command repeats nothing, and --retry only that run', async () => {
  const { project, args, env, order } = await setUp();
  const head = stage.git(project, 'rev-parse', 'HEAD');
  const stopped = await withGate('specify', 'block', () => stage.ok(args, env));
  expect(stopped).toMatchObject({
    steps: [{}, { step: 'specify', status: 'blocked', error: { code: 'gate_blocked' } }],
    stopped_at: 'specify',
    task_end: 'open',
  });
  expect([await stage.ok(args, env), stage.git(project, 'rev-parse', 'HEAD')]).toEqual([
    { ...stopped, ...NO_WORK, ...NAMED },
    head,
  ]);
  expect((await stage.ok([...args, '--retry'], env)).task_end).toBe('merged');
  expect(order()).toEqual(ORDER.toSpliced(2, 0, 'run specify'));
});

test('an error lists the steps that were done, and the same command goes on from them', async () => {
  const { args, env, order } = await setUp();
  const unreadable = await withGate('specify-done', 'fail', () => stage.error(args, env));
  expect(unreadable).toMatchObject({ code: 'unreadable_result', steps: [{ step: 'spec_panel' }] });
  const unmerged = await withGate('task-merge-merging', 'fail', () => stage.error(args, env));
  expect(unmerged).toMatchObject({
    code: 'command_failed',
    concorde_code: 'gate_failed',
    steps: STEPS.map((step) => ({ step })),
  });
  expect(await stage.ok(args, env)).toMatchObject({ steps: unmerged.steps, task_end: 'merged' });
  expect(order()).toEqual([...ORDER, 'task merge']);
});

test('what would fail later is refused before anything is paid for', async () => {
  const { project, args, env, order } = await setUp();
  expect(await stage.error([...args, '--task', 'adopt'], env)).toMatchObject({
    code: 'command_failed',
    concorde_code: 'task_exists',
  });
  const anonymous = { GIT_CONFIG_GLOBAL: write(stage.fresh(), '[user]\nuseConfigOnly = true\n') };
  expect((await stage.error(args, { ...env, ...anonymous })).code).toBe('git_identity_missing');
  write(join(project, 'notes.txt'), '');
  expect(await stage.error(args, env)).toMatchObject({
    code: 'project_dirty',
    detail: expect.stringContaining('notes.txt'),
  });
  const file = write(join(project, '.concorde/specs.json'), { modules: 'none' });
  expect(await stage.error(args, env)).toMatchObject({ code: 'record_invalid', file });
  expect(order()).toEqual(['task open']);
});

/** At each gate, kills parts of the runtime, or of the job that waits there. */
async function through(blows) {
  const { project, args, env, order } = await setUp();
  const gates = blows.map(([point]) => stage.gate(point));
  const command = new Crashing(stage, args, env);
  const id = await command.id;
  for (const [index, [, victims, job]] of blows.entries()) {
    await gates[index].reached();
    if (job === undefined) await command.crash(victims, gates[index].open);
    else await killNow(...victims.map((victim) => stage.job(id, job)[victim])).then(gates[index].open);
  }
  return { project, order, command, args, env };
}

const both = ['keeper', 'child'];

chaosEach([...Object.values(VICTIMS), ['worker', 'cli']].map((victims) => [victims]))(
  'with %j, keepers and commands killed, no review and no repair is repeated, and the merge is finished',
  async (parts) => {
    const { project, order, command } = await through([
      ['task-open-done', both, 'task-open-1'],
      ['spec_panel', parts],
      ['specify', ['keeper'], 'specify-1'],
      ['delivery', both, 'delivery-1'],
      ['task-merge-begun', both, 'task-merge-1'],
      ['task-merge-merging', ['child'], 'task-merge-2'],
      ['task-merge-closing', both, 'task-merge-5'],
    ]);
    expect(await command.result()).toMatchObject({
      steps: STEPS.map((step) => ({ step, status: 'ok' })),
      task_end: 'merged',
    });
    expect(order().filter((call) => /run|open/.test(call))).toEqual(ORDER.slice(0, 4));
    expect(stage.git(project, 'log', '--merges', '--format=%s').split('\n')).toEqual([
      expect.stringContaining('repair-specs'),
    ]);
    expect([
      existsSync(join(project, '.concorde/tasks/repair-specs')),
      stage.git(project, 'status', '--porcelain'),
    ]).toEqual([false, '']);
  },
);

test('a repair that was lost with its process is not paid for again unasked', async () => {
  const { order, command } = await through([['specify', both, 'specify-1']]);
  expect((await command.cli.done).json.error).toMatchObject({
    code: 'step_lost',
    detail: expect.stringContaining('--retry'),
    steps: [{ step: 'spec_panel' }],
  });
  expect(order()).toEqual(ORDER.slice(0, 3));
});
