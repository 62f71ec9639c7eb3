// What a recording costs, and what a replay saves.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { commandPrompt } from '../test/support/stage.js';
import { realPi, workersApi } from '../test/support/workers.js';
import {
  baseRow,
  highWaterMegabytes,
  limitRow,
  medians,
  peakMegabytes,
  ratioRow,
  seconds,
  speedupRow,
} from './measure.js';
import { withSlowModel } from './slow-model.js';

const recordingOf = (stage, execution) => stage.executionFile(execution, 'recording.jsonl');

const filesIn = (folder, pattern) =>
  (existsSync(folder) ? readdirSync(folder, { recursive: true }) : [])
    .filter((path) => pattern.test(path))
    .map((path) => join(folder, path));

const kilobytes = (files) => files.reduce((sum, file) => sum + statSync(file).size, 0) / 1000;

/** Those of the session and its step agents. */
const claudeFiles = (stage) =>
  filesIn(join(stage.env.CLAUDE_CONFIG_DIR, 'projects'), /(^|\/)([0-9a-f-]{36}|agent-[^/]+)\.jsonl$/);

async function timedRun(stage, env, ...options) {
  const { project } = await stage.prepare();
  const before = new Set(claudeFiles(stage));
  let execution;
  const taken = await seconds(async () => {
    const run = stage.start(['run', project, ...options], env);
    const { status, stdout } = await run.done;
    if (status !== 0 || JSON.parse(stdout).status !== 'ok') throw new Error(`The run failed: ${stdout}`);
    execution = await run.id();
  });
  const recording = recordingOf(stage, execution);
  if (existsSync(recording) === options.includes('--no-record'))
    throw new Error(`${execution} has ${existsSync(recording) ? 'a' : 'no'} recording.`);
  const sessionFiles = [
    ...claudeFiles(stage).filter((file) => !before.has(file)),
    ...filesIn(join(project, '.concorde/tasks'), /\/transcript\.jsonl$/),
  ];
  return { taken, execution, recording, sessionFiles };
}

async function sameReplay({ done }) {
  const { json, stdout } = await done;
  if (json?.replay !== 'same') throw new Error(`The replay is not the same: ${stdout}`);
  return json;
}

export async function replayRecording(stage, times = 5) {
  const run = (...options) => timedRun(stage, realPi(stage), ...options);
  const { recording, sessionFiles } = await run();
  const { plain, recorded } = await medians(times, {
    plain: async () => (await run('--no-record')).taken,
    recorded: async () => (await run()).taken,
  });
  return [
    baseRow('`run --no-record`, with pi as its workers', plain),
    baseRow('the same, recorded', recorded),
    limitRow('what recording adds', 100 * (recorded / plain - 1), 5, '%'),
    baseRow("the session files of that run's agents", kilobytes(sessionFiles), 'KB'),
    ratioRow('its recording', kilobytes([recording]), kilobytes(sessionFiles), 2, 'KB'),
  ];
}

export async function replaySpeed(stage, times = 3, delaySeconds = 5) {
  const { taken, execution } = await withSlowModel(stage, delaySeconds, (url) =>
    timedRun(stage, { ANTHROPIC_BASE_URL: url, ...workersApi(stage, url) }),
  );
  let answers;
  const { replayed } = await medians(times, {
    replayed: () =>
      seconds(async () => {
        ({ answers } = await sameReplay(stage.start(['replay', execution], realPi(stage))));
      }),
  });
  return [
    baseRow(`\`run\`, with ${answers.recorded} answers that take ${delaySeconds} s each`, taken),
    speedupRow("its replay, with the project's preparation", replayed, taken, 10),
  ];
}

/** A peak never falls, so each measurement gets a new worker. */
async function withNewWorker(stage, action) {
  await stage.ok(['runtime', 'stop']);
  const { worker } = await stage.ok(['runtime', 'start']);
  return { result: await action(), peak: highWaterMegabytes(worker.pid) };
}

/** Each turn but the last is a command with about 1 KB of output. */
async function peaksAt(stage, turns) {
  const commands = Array.from({ length: turns - 1 }, (_, turn) => `seq ${1000 + turn} ${1200 + turn}`);
  const args = ['session', 'start', stage.repository(), '--prompt', commandPrompt(commands)];
  const recording = await withNewWorker(stage, () => stage.ok(args));
  const replaying = await withNewWorker(stage, async () => {
    const replay = stage.start(['replay', recording.result.execution]);
    const child = stage.executionFile(await replay.id(), 'jobs/model/child.json');
    const [peak, { answers }] = await Promise.all([peakMegabytes(child), sameReplay(replay)]);
    if (answers.served !== turns) throw new Error(`${answers.served} answers were served, and not ${turns}.`);
    return peak;
  });
  return {
    'the worker that records a session': recording.peak,
    'the worker that replays it': replaying.peak,
    'the recorded model': replaying.result,
  };
}

export async function replayMemory(stage, [few, many] = [100, 1000]) {
  const [short, long] = [await peaksAt(stage, few), await peaksAt(stage, many)];
  return Object.keys(short).flatMap((name) => [
    baseRow(`peak memory of ${name}, at ${few} turns`, short[name], 'MB'),
    ratioRow(`the same at ${many.toLocaleString('en')} turns`, long[name], short[name], 1.2, 'MB'),
  ]);
}
