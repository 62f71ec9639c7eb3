// The speed of the core commands, on the scripted model and the stand-in.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { killNow, until } from '../test/support/processes.js';
import { CLI, commandPrompt, DETACHED_RUN, readJson } from '../test/support/stage.js';
import { baseRow, limitRow, medians, ratioRow, seconds } from './measure.js';

const timed = (stage, program, args, options) => () =>
  seconds(() => execFileSync(program, args, { env: stage.env, stdio: 'pipe', ...options }));

const timedCli = (stage, ...args) => timed(stage, process.execPath, [CLI, ...args]);

export async function oneTurn(stage) {
  const cwd = stage.repository();
  const bare = timed(stage, 'claude', ['-p', '--output-format', 'stream-json', '--verbose'], { cwd, input: 'Hello.' });
  const warm = timedCli(stage, 'session', 'start', cwd, '--prompt', 'Hello.');
  await warm();
  const taken = await medians(15, { bare, warm });
  const { cold } = await medians(7, { cold: () => stage.ok(['runtime', 'stop']).then(warm) });
  return [
    baseRow('bare `claude -p`, one turn', taken.bare),
    ratioRow('`session start`, one turn, warm', taken.warm, taken.bare, 2),
    ratioRow('the same from a stopped runtime', cold, taken.bare, 10),
  ];
}

export async function reading(stage) {
  const { project } = await stage.prepare();
  await stage.ok(['run', project]);
  const { node, ...commands } = await medians(21, {
    node: timed(stage, process.execPath, ['-e', '0']),
    repos: timedCli(stage, 'repos'),
    watch: timedCli(stage, 'watch', project),
    'session show': timedCli(stage, 'session', 'show', `${project}/.concorde/runs/e2e/adopt-claude`),
    'dogfood list': timedCli(stage, 'dogfood', 'list'),
  });
  return [
    baseRow('`node -e 0`', node),
    ...Object.entries(commands).map(([name, value]) => ratioRow(`\`${name}\``, value, node, 4)),
  ];
}

/** Holds a session between two rounds, lets its run end after `before`, and says when that was and when round 2's process started. */
async function wake(stage, project, before = () => {}) {
  const gate = stage.gate('task-validation');
  const session = stage.start(['session', 'start', project, '--prompt', commandPrompt([DETACHED_RUN])]);
  const id = await session.id();
  await stage.untilStep(id, /Wait for/);
  await until(
    'the workflow to rest',
    () => Date.now() - statSync(stage.executionFile(id, 'progress.json')).mtimeMs > 300,
  );
  const beforeAt = Date.now();
  await before();
  gate.open();
  const [run] = (await session.done).json.rounds[0].woke_for;
  const endedAt = statSync(`${project}/.concorde/tasks/adopt/workspace/runs/${run}/result.json`).mtimeMs;
  return { beforeAt, endedAt, wokenAt: statSync(stage.executionFile(id, 'jobs/round-2/child.json')).mtimeMs };
}

export async function waking(stage) {
  const { project } = await stage.prepare();
  const killWorker = async () => killNow(readJson(`${stage.home}/runtime/worker.json`).process.pid);
  const taken = await medians(9, {
    woken: () => wake(stage, project).then(({ endedAt, wokenAt }) => (wokenAt - endedAt) / 1000),
    recovered: () => wake(stage, project, killWorker).then(({ beforeAt, wokenAt }) => (wokenAt - beforeAt) / 1000),
  });
  return [
    limitRow("from a run's end to the woken round's process", taken.woken, 0.3),
    limitRow("from a worker killed during a wait to the next round's process", taken.recovered, 5),
  ];
}

/** `prepare` goes from one short step to the next, so this kill falls into an activity or a workflow task. */
export async function killedMidStep(stage) {
  const measure = async () => {
    const preparing = stage.start(stage.prepareArgs());
    const id = await preparing.id();
    await stage.untilStep(id, /Fetch|Check it out/);
    const step = () => readJson(stage.executionFile(id, 'progress.json')).step;
    const taken = await seconds(async () => {
      await killNow(readJson(`${stage.home}/runtime/worker.json`).process.pid);
      const killedIn = step();
      await until('the next step', () => step() !== killedIn);
    });
    await preparing.done;
    return taken;
  };
  return [
    limitRow(
      'from a worker killed in the middle of a step to the next step',
      (await medians(9, { measure })).measure,
      5,
    ),
  ];
}
