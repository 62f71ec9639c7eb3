// What waiting and a long past cost.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellClaude } from '../test/support/campaigns.js';
import { until } from '../test/support/processes.js';
import { CLI, readJson, write } from '../test/support/stage.js';
import { baseRow, cpuPercent, limitRow, medians, ratioRow, seconds } from './measure.js';

/** Leaves a runner behind that holds its run's lock, as Concorde's does. */
const LEAVE_A_RUN = `id=r-$(date -u +%Y%m%dT%H%M%S)-probe-00000000
mkdir -p .concorde/locks/runs .concorde/unbound/$id
setsid flock -F .concorde/locks/runs/$id.lock sleep 3000 >/dev/null 2>&1 &
until [ "$(cat /proc/$!/comm)" = sleep ]; do sleep 0.05; done
echo '{"kind":"operation","run_id":"'$id'","name":"probe","phase":"running","host_pid":'$!',"started_at":"'$(date -u +%FT%T.%6NZ)'"}' >.concorde/unbound/$id/status.json`;

export async function waitingForRuns(stage) {
  const { env } = shellClaude(stage, LEAVE_A_RUN);
  const ids = [];
  while (ids.length < 200)
    ids.push((await stage.ok(['session', 'start', stage.repository(), '--prompt', 'Go.', '--detach'], env)).id);
  for (const id of ids) await stage.untilStep(id, /Wait for probe/);
  await sleep(20_000);
  const ours = Object.values(await stage.runtime()).map(({ pid }) => pid);
  const cpu = await cpuPercent(ours, () => sleep(30_000));
  for (const id of ids) write(stage.executionFile(id, 'cancel'), '');
  await until('their end', () => readdirSync(`${stage.home}/open`).length === 0, 300_000);
  return [
    limitRow('200 sessions that each wait for a run: CPU of supervisor, worker and server', cpu, 10, '% of a core'),
  ];
}

export async function manyExecutions(stage) {
  const { execution } = await stage.ok(
    ['session', 'start', stage.repository(), '--prompt', 'Go.'],
    shellClaude(stage).env,
  );
  const record = readJson(stage.executionFile(execution, 'execution.json'));
  function homeOf(count) {
    const home = stage.fresh('home');
    for (let index = 0; index < count; index += 1) {
      const createdAt = Date.UTC(2026, 0, 1, 0, index);
      const id = `session-${new Date(createdAt).toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15)}-000000`;
      write(`${home}/executions/${id}/execution.json`, { ...record, id, createdAt });
      for (const name of ['result.json', 'started', 'printed'])
        cpSync(stage.executionFile(execution, name), `${home}/executions/${id}/${name}`);
    }
    return home;
  }
  const homes = [homeOf(500), homeOf(5000)];
  execFileSync('sync');
  const rows = [];
  for (const args of [['status', '--limit', '20'], ['resume']]) {
    const [few, many] = homes.map(
      (home) => () =>
        seconds(() => spawnSync(process.execPath, [CLI, ...args], { env: { ...stage.env, CONCORDE_E2E_HOME: home } })),
    );
    const taken = await medians(11, { few, many });
    rows.push(
      baseRow(`\`${args.join(' ')}\` with 500 old executions`, taken.few),
      ratioRow('the same with 5,000', taken.many, taken.few, 2),
    );
  }
  return rows;
}
