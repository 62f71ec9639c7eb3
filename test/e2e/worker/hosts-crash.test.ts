/** @slow */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, shellClaude } from '../../support/campaigns.js';
import { isRunning, killNow, until } from '../../support/processes.js';
import { readJson, write } from '../../support/stage.js';
import { Team } from '../../support/team.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
let team: Team;
beforeEach(async () => {
  team = await new Team().up(stage);
});
afterEach(() => team.down());

const fates = ({ directory }) => attemptsIn(directory).map(({ host, status, cause }) => `${host} ${cause ?? status}`);

test('a worker that is started again within its lease keeps its session, beyond that lease', async () => {
  const gate = stage.gate('restarted');
  const claude = shellClaude(stage, `${gate.command}; touch solved`);
  const port = 20_000 + (process.pid % 10_000);
  const first = await team.host('only', ['--lease', '15'], claude.env);
  const campaign = stage.start(campaignArgs(stage, {}), team.env);
  await gate.reached();
  await killNow(first.pid);
  await team.host('only', ['--lease', '60', '--metrics', String(port)], first.env);
  await sleep(26_000);
  expect((await stage.ok(['status'], team.env)).hosts).toMatchObject([
    { state: 'serving', slots: 1, trials: [`${await campaign.id()}.1.1`] },
  ]);
  gate.open();
  expect([fates((await campaign.done).json), claude.attempts()]).toEqual([['only passed'], ['1.1']]);
  expect(await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).toContain('temporal_');
});

test('a frozen host is lost, its session is stopped, and what it has to say afterwards is refused', async () => {
  const gate = stage.gate('frozen');
  const claude = shellClaude(stage, `if [ $ATTEMPT = 1 ]; then ${gate.command}; fi; touch solved`);
  const host = await team.host('frozen', ['--lease', '6'], claude.env);
  const campaign = stage.start(campaignArgs(stage, { retries: 0 }), team.env);
  const session = await gate.reached();
  const file = join(team.env.CONCORDE_E2E_STORE, 'campaigns', await campaign.id(), 'trials/1.1.json');
  host.child.kill('SIGSTOP');
  await until('the trial to be given up', () => existsSync(file));
  const givenUp = readJson(file);
  expect([isRunning(session), await team.states()]).toEqual([false, ['frozen lost']]);
  host.child.kill('SIGCONT');
  expect([fates((await campaign.done).json), readJson(file)]).toEqual([['frozen host_lost', 'frozen passed'], givenUp]);
  expect(existsSync(join(team.env.CONCORDE_E2E_STORE, 'hosts'))).toBe(false);
});

test('a trial that waits for a host costs nothing, can be cancelled alone, and waits no longer than its campaign may run', async () => {
  const campaign = stage.start(campaignArgs(stage, { repeats: 2, budget: { dollars: 5, seconds: 15 } }), team.env);
  const id = await campaign.id();
  await stage.untilStep(id, /0 running; waiting for a host/);
  await stage.ok(['cancel', `${id}/1`], team.env);
  const { json } = await campaign.done;
  expect(json).toMatchObject({ state: 'stopped', totals: { unjudged: 1, pending: 1 } });
  expect([fates(json), readJson(join(json.directory, 'ledger.json')).chargedUsd]).toEqual([[' cancelled'], 0]);
  const claude = shellClaude(stage, 'touch solved');
  await team.host('late', [], claude.env);
  await stage.ok(['resume', id, '--budget-seconds', '600'], team.env);
  expect(claude.attempts()).toEqual(['2.1']);
});

test('a host runs no more trials at once than it has slots, and none that a stranger names', async () => {
  const claude = shellClaude(
    stage,
    'mkdir "$CLAUDE_CALLS.busy" && sleep 1 && rmdir "$CLAUDE_CALLS.busy" && touch solved',
  );
  const host = await team.host('small', [], claude.env);
  const { campaign, totals } = await stage.ok(campaignArgs(stage, { repeats: 4, concurrency: 4 }), team.env);
  expect(totals.passed).toBe(4);
  const [{ id: lease }] = (await stage.ok(['status'], team.env)).hosts;
  const taskQueue = readJson(join(host.env.CONCORDE_E2E_HOME, 'host/runtime/queue.json'));
  for (const part of [`${campaign}.1.2`, '..']) {
    const workflowId = `${lease}/${part}`;
    const options = { taskQueue, workflowId, args: [{ id: workflowId, isRemote: true }] };
    const { cause } = await team.service.client.workflow.execute('trial', options).catch((error) => error);
    expect(cause.type).toBe('no_execution');
  }
  expect([claude.attempts().length, await team.states()]).toEqual([4, ['small serving']]);
});

test("trials that a host took while their campaign's machine was frozen do not pile up on it", async () => {
  const claude = shellClaude(
    stage,
    'mkdir "$CLAUDE_CALLS.busy" && sleep 1 && rmdir "$CLAUDE_CALLS.busy" && touch solved',
  );
  const campaign = stage.start(campaignArgs(stage, { repeats: 3, concurrency: 3 }), team.env);
  const ledger = join(team.env.CONCORDE_E2E_STORE, 'campaigns', await campaign.id(), 'ledger.json');
  await until('three waiting trials', () => existsSync(ledger) && Object.keys(readJson(ledger).running).length === 3);
  await sleep(2000);
  const { worker } = await stage.runtime();
  process.kill(worker.pid, 'SIGSTOP');
  await team
    .host('only', [], claude.env)
    .then(() => sleep(23_000))
    .finally(() => process.kill(worker.pid, 'SIGCONT'));
  expect(fates((await campaign.done).json)).toEqual(Array(3).fill('only passed'));
});

test('a damaged trial harms no other, and the trials of a host whose workflow is cancelled are tried again', async () => {
  const gate = stage.gate('first');
  const claude = shellClaude(stage, `if [ $ATTEMPT = 1 ]; then ${gate.command}; fi; touch solved`);
  const host = await team.host('only', ['--slots', '2', '--lease', '6'], claude.env);
  const campaign = stage.start(campaignArgs(stage, { repeats: 2, concurrency: 2, retries: 0 }), team.env);
  await until('two sessions', () => claude.attempts().length === 2);
  const [{ id: lease }] = (await stage.ok(['status'], team.env)).hosts;
  write(
    join(host.env.CONCORDE_E2E_HOME, 'host/executions', lease, 'parts', `${await campaign.id()}.1.1/execution.json`),
    '{',
  );
  await until('its second attempt', () => claude.attempts().includes('1.2'));
  await until('its end', async () => (await stage.ok(['status'], team.env)).hosts[0].trials.length === 1);
  expect(host.output.stderr).not.toMatch(/lapsed|WARN. No workflows/);
  await team.service.client.workflow.getHandle(lease).cancel();
  expect(fates((await campaign.done).json).sort()).toEqual([
    'only host_lost',
    'only host_lost',
    'only passed',
    'only passed',
  ]);
});

test('SIGTERM drains a host: its trial is finished, and no other is taken', async () => {
  const gate = stage.gate('held');
  const claude = shellClaude(stage, `${gate.command}; touch solved`);
  const host = await team.host('draining', [], claude.env);
  const campaign = stage.start(campaignArgs(stage, { repeats: 2 }), team.env);
  await gate.reached();
  host.child.kill('SIGTERM');
  await until('the draining', async () => (await team.states()).includes('draining draining'));
  gate.open();
  expect(await host.done).toMatchObject({ status: 0, json: { state: 'stopped' } });
  await stage.untilStep(await campaign.id(), /1 passed.*waiting for a host/);
  await stage.ok(['cancel', await campaign.id()], team.env);
  expect([claude.attempts(), readdirSync(join(host.env.CONCORDE_E2E_HOME, 'host/open'))]).toEqual([['1.1'], []]);
  expect(await team.states()).toEqual([]);
  expect((await stage.error(['worker'])).detail).toContain('TEMPORAL_ADDRESS');
});

test('a retry goes to another host, a cancel keeps the evidence, and `resume` needs the service', async () => {
  const claude = shellClaude(
    stage,
    `[ $HOST_NAME = broken ] && MORE=',"is_error":true,"api_error_status":401' || sleep 600`,
  );
  const [, good] = await Promise.all(['broken', 'good'].map((name) => team.host(name, ['--slots', '2'], claude.env)));
  const campaign = stage.start(campaignArgs(stage, { repeats: 2, concurrency: 2, retries: 1 }), team.env);
  const id = await campaign.id();
  const projects = join(good.env.CONCORDE_E2E_ROOT, id);
  await until('both trials on the good host', () => {
    const names = existsSync(projects) ? readdirSync(projects) : [];
    return names.filter((name) => claude.attempts().includes(name.replace('test-', ''))).length === 2;
  });
  await stage.ok(['cancel', id], team.env);
  const last = attemptsIn(join(team.env.CONCORDE_E2E_STORE, 'campaigns', id)).filter(({ host }) => host === 'good');
  expect(last.map(({ cause, transcripts }) => [cause, transcripts.length])).toEqual([
    ['cancelled', 1],
    ['cancelled', 1],
  ]);
  expect((await stage.error(['resume', id])).detail).toContain('Set TEMPORAL_ADDRESS');
});
