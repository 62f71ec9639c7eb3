// The recorded model of a replay, as a job, and what follows if that or a replayed process is lost.
import { mkdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { E2eError } from '../../domain/common/errors.js';
import type { CallerFile } from '../../domain/common/secrets.js';
import type { Places } from '../../domain/recording/places.js';
import { MAX_SECONDS } from '../../domain/session/limits.js';
import { CONFINED_ENVIRONMENT, type Execution } from '../../engine/executions/execution.js';
import { retryLostJob } from '../../engine/jobs/retry.js';
import { startJob } from '../../engine/jobs/start.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { packageFile } from '../../system/files/package.js';
import { exists, readExcerpt } from '../../system/files/paths.js';
import { headerOf } from '../recording/file.js';
import { endAllProcesses } from '../work/end-processes.js';
import { confinedEnvironment, placesOfReplay } from './environment.js';
import { confinementOf, filesIn, layoutOf, modelJob, playedFile } from './layout.js';
import { stepsFor } from './parts.js';

export interface ModelSettings {
  recording: string;
  project: string;
  places: Places;
  isStrict: boolean;
}

/** Starts the recorded model, and makes the environment that leads to it. */
export async function startPlayback(replay: Execution): Promise<ReturnType<typeof stepsFor>> {
  const [header, confinement] = [await headerOf(playedFile(replay)), confinementOf(replay)];
  const [files, job, environmentFile] = [
    filesIn(confinement),
    modelJob(confinement),
    join(confinement, CONFINED_ENVIRONMENT),
  ];
  if (exists(environmentFile)) return stepsFor(header);
  mkdirSync(confinement, { recursive: true });
  writeRecord(files.settings, {
    ...{ recording: playedFile(replay), project: layoutOf(replay, header).project },
    ...{ places: placesOfReplay(replay, header), isStrict: replay.request('replay').thenLive },
  } satisfies ModelSettings);
  await startJob(replay, job, () => ({
    // Each request holds a whole conversation, and is garbage a moment later.
    argv: [
      process.execPath,
      '--max-semi-space-size=1',
      '--optimize-for-size',
      packageFile('dist/recorded-model.cjs'),
      confinement,
    ],
    ...{ cwd: '/', env: { NODE_OPTIONS: null }, deadlineSeconds: MAX_SECONDS },
  }));
  while (job.state().state === 'running' && !exists(files.address)) await sleep(10);
  // If it has not started, the replay is void at its first step.
  const url = readRecord<string>(files.address) ?? 'http://127.0.0.1:1';
  writeRecord(
    environmentFile,
    {
      variables: confinedEnvironment(replay, header, url),
      retired: [],
    } satisfies CallerFile,
    { mode: 0o600 },
  );
  return stepsFor(header);
}

/** It holds much of the caller's, which is kept no longer than the work lasts. */
export const removeConfinedEnvironment = (replay: Execution): void =>
  rmSync(join(confinementOf(replay), CONFINED_ENVIRONMENT), { force: true });

/** A replay costs nothing, so one that has lost a process is played again from its start. */
export async function reviewPlayback(replay: Execution, { attempt }: { attempt: number }): Promise<'done' | 'again'> {
  const confinement = confinementOf(replay);
  // Its folder goes last.
  if (!exists(confinement)) return 'again';
  if (!exists(filesIn(confinement).void)) return 'done';
  retryLostJob(attempt, (fate) => {
    throw new E2eError('step_lost', `The replay ${fate}. Find what kills it.`, {
      stderr: readExcerpt(modelJob(confinement).file('stderr')),
    });
  });
  await endAllProcesses(replay);
  const { directory, agents } = layoutOf(replay, await headerOf(playedFile(replay)));
  for (const folder of [directory, agents, replay.file('parts'), replay.file('jobs')])
    await rm(folder, { recursive: true, force: true });
  rmSync(confinement, { recursive: true });
  return 'again';
}
