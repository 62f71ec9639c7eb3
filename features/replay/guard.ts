// Ends a replayed command where the recorded model stops, or hands it to real models there.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copySession } from '../../adapters/claude/session-files.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Poll } from '../../domain/protocol/protocol.js';
import type { Playback } from '../../domain/replay/comparison.js';
import { placeText } from '../../domain/replay/result.js';
import { type Execution, LIFTED } from '../../engine/executions/execution.js';
import { keepersIn } from '../../engine/jobs/job.js';
import { jobsOf } from '../../engine/jobs/start.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { claimRecord, readRecord } from '../../system/files/json.js';
import { exists } from '../../system/files/paths.js';
import { stopProcesses } from '../../system/processes/stop.js';
import { findSession } from '../session/state.js';
import { cutFile } from '../work/cut.js';
import { endAllProcesses } from '../work/end-processes.js';
import { runsIn } from '../work/runs.js';
import { filesIn, modelJob } from './layout.js';
import type { ModelSettings } from './playback.js';

/**
 * Its processes are lost on purpose. Each command then goes on as after any such loss, now in its caller's environment:
 * a session is resumed, and the step that was cut runs again with Concorde's own retry.
 */
async function goLive(execution: Execution, confinement: string): Promise<void> {
  await stopProcesses(() => keepersIn(execution.folder), 0);
  await endAllProcesses(execution);
  const [caller = {}] = execution.environments();
  for (const part of execution.parent?.parts() ?? [])
    for (const { sessionId } of findSession(part)?.rounds ?? [])
      copySession(sessionId, execution.environment(), caller);
  writeFileSync(join(confinement, LIFTED), '', { flush: true });
}

const hasLoss = (execution: Execution, confinement: string): boolean =>
  modelJob(confinement).state().state !== 'running' || jobsOf(execution).some((job) => job.state().state === 'lost');

async function check(execution: Execution, confinement: string): Promise<void> {
  const files = filesIn(confinement);
  const stop = readRecord<Playback['stop']>(files.stop);
  if (stop) {
    claimRecord(
      cutFile(confinement),
      runsIn(execution).flatMap(({ id, state }) => (state === 'finished' ? [] : id)),
    );
    if (readRecord<ModelSettings>(files.settings)?.isStrict) return goLive(execution, confinement);
    throw new E2eError('replay_stopped', `No answer is recorded for ${placeText(stop.place)}.`);
  }
  if (!hasLoss(execution, confinement)) return;
  writeFileSync(files.void, '');
  throw new E2eError('step_lost', 'The replay has lost a process.');
}

type LongStep<Input, Found> = (execution: Execution, input: Input, watch: Watch) => Promise<Poll<Found>>;

/** For a step during which a model may be asked. */
export function withinRecording<Input, Found>(step: LongStep<Input, Found>): LongStep<Input, Found> {
  return async (execution, input, watch) => {
    if (execution.confinement !== null) await check(execution, execution.confinement);
    const { confinement } = execution;
    if (confinement === null) return step(execution, input, watch);
    return step(execution, input, (awaited) =>
      watch({
        ...awaited,
        folders: [...awaited.folders, confinement],
        isOver: () =>
          awaited.isOver() || exists(filesIn(confinement).stop) || modelJob(confinement).state().state !== 'running',
      }),
    );
  };
}
