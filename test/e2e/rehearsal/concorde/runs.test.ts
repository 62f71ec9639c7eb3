import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readJson, until, useStandIn, write } from '../../../support/stand-in.js';

const standIn = useStandIn();

const store = (...path: string[]) => join(standIn.sample, '.concorde', ...path);
const isHeld = (lock: string) => spawnSync('flock', ['--shared', '--nonblock', lock, 'true']).status === 1;

test('a run holds both its locks; meanwhile another is refused, or waits in the lobby and then moves', async () => {
  const { id, worktree, traces } = await standIn.openTask();
  standIn.closeGate('survey');
  const { json: first } = await standIn.concorde(worktree, 'run', 'survey', '--detach');
  expect(await standIn.reached('survey')).toBe(first.host_pid);
  const runLock = store('locks/runs', `${first.run_id}.lock`);
  const workspaceLock = store('locks/workspaces', `${id}.lock`);
  expect([isHeld(runLock), isHeld(workspaceLock)]).toEqual([true, true]);
  expect(readJson(first.progress)).toMatchObject({ phase: 'running', started_at: expect.stringMatching(/\.\d{6}Z$/) });
  expect((await standIn.install(standIn.sample)).json.error.code).toBe('concorde_busy');

  const refused = await standIn.concorde(worktree, 'task-validation');
  expect(refused).toMatchObject({ exit: 1, json: { status: 'failed', host_evidence: [{ ref: 'workspace_busy' }] } });
  expect(readJson(store('lobby', refused.json.run_id, 'result.json'))).toEqual(refused.json);

  const { json: queued } = await standIn.concorde(worktree, 'task-validation', '--wait', '30', '--detach');
  await until(() => readJson(queued.lobby, 'status.json').step === 'workspace-lock');
  expect(readJson(queued.lobby, 'status.json').waiting_for).toContain(first.run_id);
  expect((await standIn.concorde(worktree, 'task', 'show', id)).json).toMatchObject({
    record: { state: 'active' },
    runs: [first, queued].map(({ run_id }) => ({ run_id, status: 'running' })),
    busy: expect.stringContaining(first.run_id),
  });

  standIn.openGates();
  await until(() => !existsSync(store('locks/runs', `${queued.run_id}.lock`)));
  expect(readJson(traces, 'runs', queued.run_id, 'result.json').status).toBe('ok');
  expect(readJson(queued.progress)).toMatchObject({ phase: 'finished', status: 'ok', waiting_for: null });
  expect([existsSync(queued.lobby), existsSync(runLock), isHeld(workspaceLock)]).toEqual([false, false, false]);
  expect(readFileSync(workspaceLock, 'utf8')).toBe('');
});

test('SIGTERM gives a cancelled result, and SIGKILL a lost run whose lock file stays unheld', async () => {
  const { id, worktree } = await standIn.openTask();
  standIn.closeGate('task-validation');
  const cancelled = standIn.concorde(worktree, 'task-validation');
  process.kill(await standIn.reached('task-validation'), 'SIGTERM');
  expect(await cancelled).toMatchObject({ exit: 1, json: { status: 'failed', error: { code: 'cancelled' } } });

  standIn.closeGate('survey');
  const killed = standIn.concorde(worktree, 'run', 'survey');
  process.kill(await standIn.reached('survey'), 'SIGKILL');
  await killed;
  const { runs, busy } = (await standIn.concorde(standIn.sample, 'task', 'show', id)).json;
  expect({ runs, busy }).toMatchObject({ runs: [{ status: 'failed' }, { status: 'lost' }], busy: null });
  expect(existsSync(store('locks/runs', `${runs[1].run_id}.lock`))).toBe(true);
});

test('in the primary worktree a review runs unbound, and a delivery is refused', async () => {
  const { json: review } = await standIn.concorde(standIn.sample, 'run', 'spec_panel');
  expect(review).toMatchObject({ workspace: null, commit: standIn.git(standIn.sample, 'rev-parse', 'HEAD') });
  expect(readJson(store('unbound', review.run_id, 'result.json')).output.verdict).toBe('changes_required');

  const { json: delivery } = await standIn.concorde(standIn.sample, 'delivery');
  expect(delivery.error).toMatchObject({ code: 'refused', causes: [{ code: 'binding_required' }] });
});

test.each(['run delivery', 'run', 'run nothing', 'task-validation --wait -1', 'nothing'])(
  '`%s` is a usage error with no result',
  async (line) => {
    const answer = await standIn.concorde(standIn.sample, ...line.split(' '));
    expect(answer).toEqual({ exit: 2, json: '', stderr: expect.stringMatching(/\w/) });
  },
);

test('delivery refuses an empty or broken workspace, commits a good one, and commits it only once', async () => {
  const { id, worktree } = await standIn.openTask();
  const deliver = async () => (await standIn.concorde(worktree, 'delivery')).json;
  expect(await deliver()).toMatchObject({ status: 'blocked', error: { code: 'nothing_to_deliver' } });

  rmSync(join(worktree, 'specs/project/module.md'));
  expect(await deliver()).toMatchObject({ status: 'blocked', error: { code: 'not_ready' } });

  standIn.git(worktree, 'restore', '.');
  write(worktree, { 'NOTES.md': 'Done.\n' });
  const { output } = await deliver();
  expect(standIn.git(worktree, 'log', '-1', '--format=%H %s')).toBe(`${output.commit} concorde: deliver ${id}`);
  expect((await deliver()).output).toEqual({ commit: output.commit, recovered: true });
  expect((await standIn.concorde(worktree, 'task', 'show', id)).json).toMatchObject({
    record: { state: 'delivered' },
    deliveries: [{ commit: output.commit }],
  });
});

test('a failing check of one of its Modules blocks validation', async () => {
  const { worktree } = await standIn.openTask();
  const checks = [{ id: 'check.no', argv: ['sh', '-c', 'exit 4'], timeout_seconds: 60 }];
  write(worktree, {
    '.concorde/checks/module.project.json': JSON.stringify({ checks }),
    '.concorde/checks/module.other.json': JSON.stringify({ checks: [{ ...checks[0], id: 'check.other' }] }),
  });
  expect((await standIn.concorde(worktree, 'task-validation')).json).toMatchObject({
    status: 'blocked',
    output: { problems: ['check check.no: failed'] },
    error: { code: 'not_deliverable' },
  });
});
