/** @slow */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  beforeValidation,
  isLockFree,
  lockFileOf,
  prepareForOwners,
  runsIn,
  tinyLive,
} from '../../../support/owners.js';
import { isRunning, killNow, processesOf, until } from '../../../support/processes.js';
import { readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();
let project: string;
let worktree: string;

beforeAll(async () => {
  ({ project, worktree } = await prepareForOwners(stage));
});

/** Short, but long enough for a run to arrive and be released on a busy machine. */
const ROOMY_LIMIT = ['--limit', '6'];

const start = (env, ...args) => stage.start(['owners', project, '--grace', '0', ...args], env);

/** The error that stops a case. Afterwards nothing of it runs, its record says why, and it holds no lock. */
async function stopped(owners, beforeLockCheck = () => {}) {
  const { status, json } = await owners.done;
  expect(status).toBe(1);
  const id = await owners.id();
  expect(processesOf(id)).toEqual([]);
  await beforeLockCheck();
  expect(isLockFree(project)).toBe(true);
  const record = readJson(json.error.record);
  expect(record).toMatchObject({ status: 'error', error: { code: json.error.code } });
  return { ...json.error, phases: record.phases.map(({ phase }) => phase) };
}

/** Someone else, who takes the workspace lock as soon as it is free, and keeps it. */
const rival = () => spawn('flock', ['-F', lockFileOf(project), 'sh', '-c', 'echo; exec sleep 100']);

test('fewer than two sessions, then a missing task, are refused', async () => {
  expect((await stage.error(['owners', project, '--claude', '1', '--task', 'nope'])).code).toBe('invalid_input');
  expect((await stage.error(['owners', project, '--task', 'nope'])).code).toBe('no_task');
  expect(await stage.ok(['status'])).toMatchObject({ executions: [{ command: 'prepare' }] });
});

test('the lock stays held by another: workspace_busy, with their line left in the file', async () => {
  write(lockFileOf(project), 'the real holder\n');
  const holder = rival();
  await once(holder.stdout, 'data');
  const error = await stopped(start(tinyLive(stage), '--limit', '3'), () => killNow(holder.pid));
  expect(error).toMatchObject({ code: 'workspace_busy', detail: expect.stringContaining('the real holder') });
  expect(readFileSync(lockFileOf(project), 'utf8')).toBe('the real holder\n');
});

test("the case's own run is refused, later than the limit: workspace_busy, with its result in the lobby", async () => {
  const gate = stage.gate('launch');
  const undo = beforeValidation(worktree, gate.command);
  const owners = start(tinyLive(stage), ...ROOMY_LIMIT);
  await gate.reached();
  const holder = rival();
  await until('the rival to queue', () =>
    readFileSync('/proc/locks', 'utf8').includes(`-> FLOCK  ADVISORY  WRITE ${holder.pid} `),
  );
  // The case's holder is paused until its run waits, and the run until the rival has the lock.
  const ours = readJson(lockFileOf(project)).pid;
  const rivalHasIt = once(holder.stdout, 'data');
  process.kill(ours, 'SIGSTOP');
  gate.open();
  const progress = await until('the run in the lobby', () =>
    runsIn(project, 'lobby')
      .map((id) => `${project}/.concorde/lobby/${id}/status.json`)
      .find(existsSync),
  );
  const runner = readJson(progress).host_pid;
  process.kill(runner, 'SIGSTOP');
  process.kill(ours, 'SIGCONT');
  await rivalHasIt;
  process.kill(runner, 'SIGCONT');
  const error = await stopped(owners, () => killNow(holder.pid)).finally(undo);
  expect(error).toMatchObject({
    code: 'workspace_busy',
    result: expect.stringMatching(/\/lobby\/r-.*\/result\.json$/),
  });
});

describe('session_failed', () => {
  test('when there is no `claude`', async () => {
    const error = await stopped(start({ PATH: stage.fresh() }));
    expect(error).toMatchObject({ code: 'session_failed', detail: expect.stringContaining('could not be started') });
  });

  test('when a session cannot reach its model', async () => {
    const error = await stopped(
      start(tinyLive(stage, { ready: () => ({ is_error: true, result: 'API Error: 401' }) })),
    );
    expect(error).toMatchObject({
      code: 'session_failed',
      detail: expect.stringContaining('401'),
      outcome: { status: 'unjudged', cause: 'authentication' },
    });
  });

  test('when a session closes its stdin', async () => {
    const deaf = `#!/bin/sh\nread line\nexec <&-\necho '{"type": "result"}'\nexec sleep 100\n`;
    const error = await stopped(start(stage.program('claude', deaf)));
    expect(error).toMatchObject({ code: 'session_failed', detail: expect.stringContaining('closed its stdin') });
  });

  test('when the owner exits, naming the phase and keeping the finished one', async () => {
    const notified = () => process.exit(console.error('Giving up.') ?? 5);
    expect(await stopped(start(tinyLive(stage, { notified })))).toMatchObject({
      code: 'session_failed',
      detail: expect.stringMatching(/claude-1 .*status 5 .*owned-by-claude/),
      log: expect.stringMatching(/claude-1\.jsonl$/),
      stderr: 'Giving up.\n',
      phases: ['unowned'],
    });
  });
});

describe('command_failed, without waiting for the limit', () => {
  test('when the launcher cannot be run', async () => {
    const launcher = `${worktree}/.concorde/bin/concorde`;
    chmodSync(launcher, 0o644);
    const error = await stopped(start(tinyLive(stage))).finally(() => chmodSync(launcher, 0o755));
    expect(error).toMatchObject({ code: 'command_failed', detail: expect.stringContaining('EACCES') });
  });

  test('when the launch dies at once', async () => {
    const undo = beforeValidation(worktree, 'echo broken >&2; exit 2');
    expect(await stopped(start(tinyLive(stage))).finally(undo)).toMatchObject({
      code: 'command_failed',
      stdout: 'broken\n',
    });
    const owned = await stopped(start(tinyLive(stage, { launch: ({ notified }) => void setImmediate(notified, 0) })));
    expect(owned).toMatchObject({ code: 'command_failed', phases: ['unowned'] });
  });
});

describe('live_timeout', () => {
  test('when a prompted turn does not end', async () => {
    const ask = ({ name, never, properly }) => (name === 'claude-2' ? never() : properly());
    const error = await stopped(start(tinyLive(stage, { ask }), ...ROOMY_LIMIT));
    expect(error).toMatchObject({
      code: 'live_timeout',
      log: expect.stringMatching(/claude-2\.jsonl$/),
      detail: expect.stringContaining('ask unowned'),
    });
  });

  test.each(['--idle-timeout', '--timeout'])('when a silent session reaches %s', async (flag) => {
    const error = await stopped(start(tinyLive(stage, { ready: ({ never }) => never() }), flag, '1.5'));
    expect(error).toMatchObject({
      code: 'live_timeout',
      detail: expect.stringContaining(flag),
      outcome: { status: 'unjudged' },
    });
  });

  test('when the launching turn does not end, although its run has arrived', async () => {
    const error = await stopped(
      start(
        tinyLive(stage, { launch: ({ properly, never }) => never(properly()), notified: () => {} }),
        ...ROOMY_LIMIT,
      ),
    );
    expect(error).toMatchObject({
      code: 'live_timeout',
      log: expect.stringMatching(/claude-1\.jsonl$/),
      phases: ['unowned'],
    });
  });

  test('when no run arrives', async () => {
    const undo = beforeValidation(worktree, 'exec sleep 100');
    expect(await stopped(start(tinyLive(stage), '--limit', '3')).finally(undo)).toMatchObject({
      code: 'live_timeout',
      log: null,
    });
  });

  test('when the run writes no result, and the run is ended', async () => {
    const gate = stage.gate('task-validation');
    const error = await stopped(start(tinyLive(stage), ...ROOMY_LIMIT)).finally(gate.open);
    expect(error).toMatchObject({
      code: 'live_timeout',
      progress: expect.stringMatching(/workspace\/runs\/.*status\.json$/),
    });
    expect(isRunning(await gate.reached())).toBe(false);
  });
});

test('cancel lets go of the lock at once, and ends the run in the lobby', async () => {
  const queued = runsIn(project, 'lobby').length;
  const owners = start(tinyLive(stage, { launch: ({ properly, never }) => never(properly()), notified: () => {} }));
  const id = await owners.id();
  await stage.untilStep(id, /owned-by-claude: Launch/);
  await until('the run in the lobby', () => runsIn(project, 'lobby').length > queued);
  expect([isLockFree(project), readJson(lockFileOf(project)).holder]).toEqual([
    false,
    expect.stringContaining('owners case'),
  ]);
  await stage.ok(['cancel', id]);
  expect(await stopped(owners)).toMatchObject({ code: 'cancelled', phases: ['unowned'] });
});
