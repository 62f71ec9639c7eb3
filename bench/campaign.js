// Campaigns of fake sessions: how they scale with trials, concurrency and hosts.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { attemptsIn, campaignArgs, shellClaude } from '../test/support/campaigns.js';
import { procFile, until } from '../test/support/processes.js';
import { Team } from '../test/support/team.js';
import { baseRow, cpuPercent, limitRow, median, ratioRow, seconds } from './measure.js';

const megabytes = (pid, file, field) =>
  Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(procFile(pid, file))?.[1] ?? 0) / 1024;

async function finished(running, trials) {
  const { json, stdout } = await running.done;
  if (json.totals?.passed !== trials) throw new Error(stdout);
  return json;
}

export async function manyTrials(stage) {
  await stage.ok(['runtime', 'stop']);
  const { worker } = await stage.ok(['runtime', 'start']);
  const claude = shellClaude(stage, 'touch solved');
  const running = stage.start([...campaignArgs(stage, { repeats: 2000, concurrency: 8 }), '--quiet'], claude.env);
  const memoryAt = async (trials) => {
    while (claude.calls().length < trials && running.child.exitCode === null) await sleep(1000);
    return megabytes(worker.pid, 'status', 'VmRSS');
  };
  let [early, late, campaign] = [];
  const time = await seconds(async () => {
    [early, late] = [await memoryAt(500), await memoryAt(1990)];
    ({ campaign } = await finished(running, 2000));
  });
  const longest = await stage.temporal(async (client) => {
    let most = 0;
    for await (const { workflowId, historyLength } of client.workflow.list({ query: 'HistoryLength > 50' }))
      if (workflowId.startsWith(campaign)) most = Math.max(most, historyLength);
    return most;
  });
  return [
    baseRow('a campaign of 2,000 instant trials, 8 at a time', time),
    limitRow('the same: its longest history', longest, 2000, 'events'),
    baseRow("the same: the worker's memory after 500 trials", early, 'MB'),
    ratioRow('the same after 2,000', late, early, 1.2, 'MB'),
  ];
}

export async function againstXargs(stage) {
  const [trials, claude] = [160, shellClaude(stage, 'sleep 10; touch solved')];
  await stage.ok(['runtime', 'start']);
  const options = { cwd: stage.repository(), env: { ...stage.env, ...claude.env }, input: 'trial\n'.repeat(trials) };
  const bare = await seconds(() => execFileSync('xargs', ['-P', '16', '-n', '1', 'claude'], options));
  const ours = await seconds(() =>
    finished(stage.start(campaignArgs(stage, { repeats: trials, concurrency: 16 }), claude.env), trials),
  );
  return [
    baseRow('160 sessions of 10 s under `xargs -P 16`', bare),
    ratioRow('the same as a campaign', ours, bare, 1.1),
  ];
}

export async function manySessions(stage) {
  const claude = shellClaude(stage, 'sleep 600');
  await stage.ok(['runtime', 'stop']);
  const running = stage.start(campaignArgs(stage, { repeats: 200, concurrency: 200 }), claude.env);
  const id = await running.id();
  await until('200 sessions', () => claude.calls().length === 200, 300_000);
  await sleep(20_000);
  const keepers = readdirSync('/proc').filter(
    (pid) => /keeper\.cjs/.test(procFile(pid, 'cmdline')) && procFile(pid, 'cmdline').includes(id),
  );
  const ours = [running.pid, ...Object.values(await stage.runtime()).map(({ pid }) => pid), ...keepers];
  const memory = ours.reduce((sum, pid) => sum + megabytes(pid, 'smaps_rollup', 'Pss'), 0);
  const cpu = await cpuPercent(ours, () => sleep(20_000));
  const cancelled = await seconds(() => stage.ok(['cancel', id]));
  return [
    limitRow(
      '200 sessions at once: memory of command, keepers, supervisor, worker and server, for each',
      memory / 200,
      15,
      'MB',
    ),
    limitRow('the same: their CPU while all wait', cpu, 10, '% of a core'),
    baseRow('the same: `cancel`', cancelled),
  ];
}

export const hosts = (stage) => onHosts(stage, 10, [1, 2, 4]);

export const hostsWaiting = (stage) => onHosts(stage, 30, [1, 4]);

async function onHosts(stage, length, counts) {
  await stage.ok(['runtime', 'stop']);
  const team = await new Team().up(stage);
  const claude = shellClaude(stage, `sleep ${length}; touch solved`);
  const rates = [];
  try {
    for (const count of counts) {
      while (team.hosts.length < count) await team.host(`host-${team.hosts.length + 1}`, ['--slots', '4'], claude.env);
      await stage.ok(['runtime', 'start'], team.env);
      const trials = 16 * count;
      const time = await seconds(() =>
        finished(stage.start(campaignArgs(stage, { repeats: trials, concurrency: 4 * count }), team.env), trials),
      );
      rates.push([count, (trials / time) * 60]);
    }
  } finally {
    await stage.ok(['runtime', 'stop']);
    await team.down();
  }
  const [[, one], ...more] = rates;
  return [
    baseRow(`trials of ${length} s on one host with 4 slots`, one, 'a minute'),
    ...more.map(([count, rate]) =>
      limitRow(
        `on ${count} hosts: ${rate.toFixed(1)} a minute, short of linear by`,
        100 - (100 * rate) / (one * count),
        10,
        '%',
      ),
    ),
  ];
}

/** From the end of a trial on a host with one slot to the beginning of the next, by that host's clock. */
export async function freedSlot(stage) {
  await stage.ok(['runtime', 'stop']);
  const team = await new Team().up(stage);
  const rows = [];
  try {
    await team.host('host', [], shellClaude(stage, 'sleep 1; touch solved').env);
    for (const [concurrency, when] of [
      [2, 'a trial waits for it'],
      [1, 'the same lane takes its next trial'],
    ]) {
      const { directory } = await finished(
        stage.start(campaignArgs(stage, { repeats: 21, concurrency }), team.env),
        21,
      );
      const attempts = attemptsIn(directory).sort((a, b) => a.startedAt - b.startedAt);
      const gaps = attempts.slice(1).map(({ startedAt }, index) => (startedAt - attempts[index].endedAt) / 1000);
      rows.push(
        limitRow(`a freed slot is filled, if ${when}`, median(gaps), 1),
        limitRow('the longest of those 20', Math.max(...gaps), 1),
      );
    }
  } finally {
    await stage.ok(['runtime', 'stop']);
    await team.down();
  }
  return rows;
}
