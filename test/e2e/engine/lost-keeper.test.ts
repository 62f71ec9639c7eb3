/** @slow */
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { chaosEach } from '../../support/chaos.js';
import { isRunning, killNow, processesOf, until } from '../../support/processes.js';
import { commandPrompt, DETACHED_RUN, readJson, readLines } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

/** Claude Code writes its conversation a moment after each event, and one that is killed before has none to resume. */
const letClaudeSave = () => sleep(1500);

const LOSSES = [
  ['with its child', ({ keeper, child }) => [keeper, child]],
  ['alone', ({ keeper }) => [keeper]],
];

chaosEach(LOSSES, { declare: describe })('a keeper that is killed %s', (_how, victims) => {
  test('has the session go on through --resume, in one process at a time, with its detached run spared', async () => {
    const { project } = await stage.prepare();
    const [turn, run] = [stage.gate('turn'), stage.gate('task-validation')];
    const claude = stage.countedClaude();
    const prompt = commandPrompt([`[ -e launched ] || (touch launched; ${DETACHED_RUN})`, turn.command]);
    const session = stage.start(['session', 'start', project, '--prompt', prompt, '--rounds', '2'], claude.env);
    const [id, shell, runner] = [await session.id(), await turn.reached(), await run.reached()];
    await letClaudeSave();
    await killNow(...victims(stage.job(id, 'round-1')));
    await until('the second process', () => claude.starts().length === 2);
    expect([isRunning(shell), isRunning(runner)]).toEqual([false, true]);
    turn.open();
    await stage.untilStep(id, /Wait for/);
    run.open();

    const { json } = await session.done;
    expect(json.end).toBe('idle');
    expect(json.rounds).toMatchObject([
      { round: 1, exit: null, lost: true, actions: 2, problem: expect.stringContaining('lost') },
      { round: 2, exit: 0, continues: 1, woke_for: [expect.stringContaining('task_validation')] },
      { round: 3, exit: 0, woke_for: [] },
    ]);
    const flags = ['--session-id', '--resume', '--resume'];
    expect(claude.starts()).toMatchObject(flags.map((flag) => ({ flag, alone: true, session: json.session_id })));
    expect(processesOf(id)).toEqual([]);
  });

  test.each([
    ['claude', 'round-1'],
    ['driver', 'driver-1'],
  ])('has a run through %s go on without paying for a step again', async (via, job) => {
    const { project } = await stage.prepare();
    const [gate, journal] = [stage.gate('scaffold'), stage.journal()];
    const running = stage.start(['run', project, '--via', via], journal.env);
    const [id, runner] = [await running.id(), await gate.reached()];
    await letClaudeSave();
    const asked = journal.count('workflow', 'step');
    await killNow(...victims(stage.job(id, job)));
    await until('the relaunch', () => journal.count('workflow', 'step') > asked);
    expect(isRunning(runner)).toBe(true);
    gate.open();
    expect((await running.done).json).toMatchObject({ status: 'ok', problems: [], superseded: [] });
    expect([journal.count('run', 'survey'), journal.count('scaffold')]).toEqual([1, 1]);
  });
});

test('prepare repeats a lost step that is safe to repeat, and takes the others from what Concorde recorded', async () => {
  const journal = stage.journal();
  const gates = {
    'install-1': stage.gate('install'),
    'apply-1': stage.gate('init-apply-done'),
    'task-open-1': stage.gate('task-open-done'),
  };
  const preparing = stage.start(stage.prepareArgs(), journal.env);
  const id = await preparing.id();
  for (const [job, gate] of Object.entries(gates)) {
    await gate.reached();
    const { keeper, child } = stage.job(id, job);
    await killNow(keeper, child);
    gate.open();
  }
  const { json } = await preparing.done;
  expect(json.worktree).toBe(`${json.project}/.claude/worktrees/adopt`);
  expect([journal.count('install'), journal.count('init', '--apply'), journal.count('task', 'open')]).toEqual([
    2, 1, 1,
  ]);
});

test('a session that was lost before Claude Code saved anything starts anew', async () => {
  const gate = stage.gate('early');
  const env = {
    ...stage.program('claude', `#!/bin/sh\n${gate.command}\nexec "$REAL_CLAUDE" "$@"\n`),
    REAL_CLAUDE: stage.path('bin/claude'),
  };
  const session = stage.start(['session', 'start', stage.repository(), '--prompt', 'Hello.'], env);
  const child = await gate.reached();
  await killNow(stage.job(await session.id(), 'round-1').keeper, child);
  gate.open();
  const { json } = await session.done;
  expect(json).toMatchObject({
    end: 'idle',
    final: expect.stringContaining('6 characters'),
    rounds: [{ lost: true }, { lost: true, exit: 1 }, { exit: 0 }],
  });
});

test('a session whose keeper is always killed ends as exited', async () => {
  const env = stage.tinyClaude((kit) => kit.forever(process.kill(process.ppid, 'SIGKILL')));
  const record = await stage.ok(['session', 'start', stage.repository(), '--prompt', 'Go.'], env);
  expect(record).toMatchObject({ end: 'exited', rounds: Array(4).fill({ lost: true }) });
  expect(JSON.parse(readLines(env.CLAUDE_CALLS)[3]).message).toMatch(/^This session was interrupted[^\n]*\n\nGo\.$/);
  expect(readJson(`${record.directory}/session.json`)).toEqual(record);
  expect(processesOf(record.execution)).toEqual([]);
});
