/** @slow */
import { rmSync } from 'node:fs';
import { expect } from '@jest/globals';
import { A_WORKER, faultTable, oneTrial, saying } from '../../support/plant.js';
import { isRunning, killNow, procFile } from '../../support/processes.js';
import { readJson, write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';
import { fastPi, realPi } from '../../support/workers.js';

const stage = useStage();

/** The machine was sound when the trial began. */
function atTheSurvey(spoil, options) {
  const gate = stage.gate('survey');
  return oneTrial(stage, {
    ...options,
    meanwhile: (id) =>
      gate
        .reached()
        .then((runner) => spoil(id, runner))
        .then(gate.open),
  });
}

function killingJob(name, test) {
  const kill = (id) => killNow(stage.job(`${id}/parts/trial-1.1/parts/test`, name).child);
  return atTheSurvey(kill, { test });
}

/** Kills a worker at work, or its runner. The worker must not outlive the trial. */
async function killingAtWork(victimOf) {
  const gate = stage.gate('worker');
  const meanwhile = async () => killNow(victimOf(await gate.reached()));
  const attempt = await oneTrial(stage, { env: fastPi(stage, { gate: 'worker' }), meanwhile });
  expect(isRunning(await gate.reached())).toBe(false);
  return attempt;
}

const parentOf = (pid) => Number(/^PPid:\s*(\d+)/m.exec(procFile(pid, 'status'))[1]);

function losing(variable, env) {
  return atTheSurvey(() => rmSync(env[variable]), { env });
}

function losingModelMap() {
  const map = write(stage.fresh('map'), readJson(stage.env.CONCORDE_MODEL_MAP));
  return losing('CONCORDE_MODEL_MAP', { CONCORDE_MODEL_MAP: map });
}

function withoutProvider() {
  const folder = stage.fresh('pi');
  write(`${folder}/models.json`, { providers: {} });
  return oneTrial(stage, { env: { ...realPi(stage), PI_CODING_AGENT_DIR: folder } });
}

faultTable(stage, [
  [
    'a runner is killed, and leaves its worker',
    'unjudged',
    'runner_killed',
    { code: 'runner_killed', step: 'survey' },
    () => killingAtWork(parentOf),
  ],
  [
    'a worker is killed',
    'unjudged',
    'worker_killed',
    saying('pi_error', '-9', A_WORKER),
    () => killingAtWork((pid) => pid),
  ],
  [
    'a runner is told to stop',
    'unjudged',
    'runner_killed',
    'cancelled',
    () => atTheSurvey((_id, runner) => process.kill(runner)),
  ],
  ['the driver is killed', 'unjudged', 'killed', 'killed', () => killingJob('driver-1')],
  ['Claude Code is killed', 'unjudged', 'killed', 'killed', () => killingJob('round-1', { via: 'claude' })],
  ['pi is removed', 'unjudged', 'backend_missing', 'backend_missing', () => losing('CONCORDE_PI', fastPi(stage))],
  ['the model map is removed', 'unjudged', 'model_map_missing', 'model_map_missing', losingModelMap],
  [
    "pi does not know the map's model",
    'unjudged',
    'model_unavailable',
    saying('pi_error', 'not found', A_WORKER),
    withoutProvider,
  ],
]);
