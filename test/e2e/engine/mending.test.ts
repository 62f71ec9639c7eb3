/** @slow */
// Work goes on to its right result after one of its records was damaged.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, shellClaude } from '../../support/campaigns.js';
import { killNow, processesOf, until } from '../../support/processes.js';
import { readJson, write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

async function held(argsOf, condition = 'true') {
  const gate = stage.gate('held');
  const claude = shellClaude(stage, `if ${condition}; then ${gate.command}; fi; touch solved`);
  const args = argsOf();
  const { id } = await stage.ok([...args, '--detach'], claude.env);
  await gate.reached();
  return { id, gate, claude, args };
}

const heldSession = () => held(() => ['session', 'start', stage.repository(), '--prompt', 'Go.']);
const heldCampaign = () => held(() => campaignArgs(stage, { repeats: 3, concurrency: 1 }), '[ $NAME = 2.1 ]');

test.each([
  'open/ID',
  'executions/ID/jobs/round-1/keeper.json',
  'executions/ID/jobs/round-1/job.json',
  'runtime/supervisor.json',
  'runtime/server.json',
  'runtime/ready.json',
])('with an empty %s, resume gives the result of the same process', async (path) => {
  const { id, gate, claude } = await heldSession();
  write(`${stage.home}/${path.replace('ID', id)}`, '');
  await stage.ok(['resume', id, '--detach'], claude.env);
  gate.open();
  expect(await stage.ok(['resume', id])).toMatchObject({ end: 'idle', cost_usd: 0.5 });
  expect(claude.calls()).toHaveLength(1);
});

test('a round whose exit record is emptied counts as lost, and its session goes on', async () => {
  const { id, gate, claude } = await heldSession();
  await stage.ok(['runtime', 'stop']);
  gate.open();
  await until('its end', () => processesOf(id).length === 0);
  write(stage.executionFile(id, 'jobs/round-1/exit.json'), '');
  expect(await stage.ok(['resume', id])).toMatchObject({ end: 'idle', rounds: [{ lost: true }, { continues: 1 }] });
  expect(claude.calls()[1]).toContain('--resume');
});

test('cancel closes a campaign beside a worker that hangs, and keeps its evidence and its charge', async () => {
  const { id } = await heldCampaign();
  process.kill((await stage.runtime()).worker.pid, 'SIGSTOP');
  expect((await stage.ok(['cancel', id])).state).toBe('cancelled');
  const folder = `${stage.home}/store/campaigns/${id}`;
  const logs = attemptsIn(folder).map(({ transcripts }) => existsSync(`${folder}/${transcripts[0].logs[0].file}`));
  expect([logs, readJson(`${folder}/ledger.json`).chargedUsd, processesOf(id)]).toEqual([[true, true], 1, []]);
});

test.each(['open/ID', 'executions/ID/execution.json'])(
  'with an empty %s, a cancelled campaign is stopped, and no key reaches its store',
  async (path) => {
    const gate = stage.gate('held');
    const claude = shellClaude(stage, `echo "$A_TOKEN"; ${gate.command}`);
    const { id } = await stage.ok([...campaignArgs(stage, {}), '--detach'], { ...claude.env, A_TOKEN: 'Secret-12345' });
    await gate.reached();
    write(`${stage.home}/${path.replace('ID', id)}`, '');
    await stage.ok(['cancel', id]);
    expect((await stage.ok(['report', id, '--out', stage.fresh()])).state).toBe('stopped');
    expect(spawnSync('grep', ['-r', 'Secret-12345', `${stage.home}/store`]).status).toBe(1);
  },
);

test("a new worker finds its work although its queue's name is lost", async () => {
  const { id, gate } = await heldSession();
  await stage.ok(['runtime', 'stop']);
  write(`${stage.home}/runtime/queue.json`, '');
  gate.open();
  expect((await stage.ok(['resume', id])).end).toBe('idle');
});

test('with an empty execution.json, it is named, and cancel ends its processes and frees the project', async () => {
  const { id, gate, args, claude } = await heldSession();
  const file = write(stage.executionFile(id, 'execution.json'), '');
  const unreadable = { id, state: 'unreadable', detail: expect.stringContaining(file) };
  expect((await stage.ok(['status', id])).executions).toMatchObject([unreadable]);
  expect(await stage.error(['resume', id])).toMatchObject({ code: 'record_invalid', file });
  expect(await stage.ok(['cancel', id])).toMatchObject(unreadable);
  expect([processesOf(id), readdirSync(`${stage.home}/open`)]).toEqual([[], []]);
  gate.open();
  expect((await stage.ok(args, claude.env)).end).toBe('idle');
});

test('an execution whose environment is deleted is ended', async () => {
  const { id } = await heldSession();
  rmSync(`${stage.home}/open/${id}`);
  await until('its end', () => existsSync(stage.executionFile(id, 'result.json')));
  expect(processesOf(id)).toEqual([]);
});

test('cancel needs no runtime', async () => {
  const { id } = await heldSession();
  await killNow(...Object.values(await stage.runtime()).map(({ pid }) => pid));
  const cancelled = await stage.ok(['cancel', id], { CONCORDE_E2E_TEMPORAL: stage.fresh() });
  expect([cancelled.state, processesOf(id), readdirSync(`${stage.home}/open`)]).toEqual(['cancelled', [], []]);
});

test("a trial's damaged record costs that attempt, and no other", async () => {
  const { id, gate, claude } = await heldCampaign();
  write(stage.executionFile(id, 'parts/trial-2.1/execution.json'), '');
  gate.open();
  expect((await stage.ok(['resume', id])).totals).toMatchObject({ passed: 3, retried: 1 });
  expect(claude.attempts()).toEqual(['1.1', '2.1', '2.2', '3.1']);
});

test('a damaged ledger stops the campaign, and resume goes on without repeating a trial', async () => {
  const { id, gate, claude } = await heldCampaign();
  const campaign = stage.start(['resume', id]);
  await campaign.id();
  const file = write(`${stage.home}/store/campaigns/${id}/ledger.json`, '');
  gate.open();
  expect((await campaign.done).json.error).toMatchObject({ code: 'record_invalid', file });
  const summary = await stage.ok(['resume', id], claude.env);
  expect([summary.state, summary.totals.passed, claude.attempts()]).toEqual(['finished', 3, ['1.1', '2.1', '3.1']]);
  expect(attemptsIn(summary.directory)).toHaveLength(3);
});

test('a damaged attempt is named, and hides nothing else', async () => {
  const store = { CONCORDE_E2E_STORE: stage.fresh('store') };
  const env = { ...shellClaude(stage, 'touch solved').env, ...store };
  const { campaign, directory } = await stage.ok(campaignArgs(stage, { repeats: 2 }), env);
  const attempt = write(`${directory}/trials/1.1.json`, '{');
  const report = await stage.ok(['report', campaign, '--out', stage.fresh()], store);
  expect(report).toMatchObject({ totals: { passed: 1, pending: 1 }, warnings: [expect.stringContaining(attempt)] });
});
