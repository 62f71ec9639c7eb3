import { wakeMessage } from '../../adapters/concorde/briefs.js';
import { readRun, readRuns, startedNoLaterThan } from '../../adapters/concorde/run-store.js';
import { E2eError } from '../../domain/common/errors.js';
import { found, type Poll } from '../../domain/protocol/protocol.js';
import { spendingIn } from '../../domain/session/session.js';
import type { Execution } from '../../engine/executions/execution.js';
import { freezesOf } from '../../engine/executions/freezes.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { frozenMs } from '../../system/processes/freezes.js';
import { sessionPlanOf } from './plan.js';
import { recordFile, saveSession, sessionOf } from './state.js';
import { observationFailed, readWithRetry } from './unsettled.js';

/** Waits until each run that a round left has finished or lost its runner. With `wake`, writes the news for the next round. */
export async function awaitRuns(
  execution: Execution,
  input: { round: number; wake: boolean },
  watch: Watch,
): Promise<Poll<null>> {
  const { waitLimit } = sessionPlanOf(execution).limits;
  const session = sessionOf(execution);
  const round = session.rounds[input.round - 1];
  if (!round?.review || !round.unsettled) throw new Error(`round ${input.round} of ${execution.id} has not ended`);
  if (round.wake !== null) return found(null);

  const { unsettled, review } = round;
  const { runs, unreadable } = await readWithRetry(() => {
    const all = readRuns(session.store);
    const awaited = all.runs.filter(({ id }) => unsettled.includes(id));
    const recent = all.broken.find((file) => startedNoLaterThan(file) >= session.startedAt);
    return { runs: awaited, unreadable: awaited.length < unsettled.length ? recent : undefined };
  });
  if (unreadable) throw observationFailed(session, unreadable);
  const going = runs.filter(({ state }) => state === 'running');
  const [first] = going;
  if (first === undefined) {
    if (input.wake) round.wake = wakeMessage(unsettled, execution.redact(runs), review.endedAt);
    saveSession(execution, session);
    return found(null);
  }

  const withinMs = review.endedAt + waitLimit * 1000 + frozenMs(freezesOf(execution.home), review.endedAt) - Date.now();
  if (withinMs <= 0) {
    const detail = `The run ${first.id} was still running ${waitLimit} seconds after round ${round.number} ended, and is left running. \`concorde-e2e watch\` shows it; --wait-limit allows longer.`;
    throw new E2eError('wait_exceeded', detail, {
      progress: first.progressFile,
      session: recordFile(session.directory),
    });
  }
  const step = `Wait for ${going.map((run) => run.name ?? run.id).join(', ')}`;
  execution.report({ step, round: round.number, costUsd: spendingIn(session).total.cost_usd });
  // All must end, so it is enough to follow one at a time. One that moves is found anew by the next look.
  watch({
    name: 'runs',
    folders: [first.folder],
    isOver: () => {
      const now = readRun(session.store, first.folder);
      return typeof now === 'string' || now.state !== 'running';
    },
  });
  return { pending: true, withinMs };
}
