import { CancellationScope, setCurrentDetails, sleep } from '@temporalio/workflow';
import type { Launch, Ref } from '../domain/protocol/protocol.js';
import { continueAsNewUnlessCancelled, executeCancellableChild } from './children.js';
import { asExecution, type Closed } from './execution.js';
import { runChild } from './parts.js';
import { doChore, longStep } from './steps.js';

export interface LaneInput extends Ref {
  lane: number;
  turn: number;
  /** Before its first trial. */
  delayMs?: number;
}

/** After this many trials a lane goes on in a new history. */
const TRIALS_PER_HISTORY = 25;

/** Lanes that begin together stay in step, and queue for the processor and the server at every trial's start and end. */
const LANE_GAP_MS = 300;
const MAX_RAMP_MS = 10_000;

/** A host that is gone never ends its workflow, so its lease is watched beside it, also while a cancel reaches it. */
async function runOnHost(launch: Launch, input: LaneInput): Promise<void> {
  const watching = new CancellationScope({ cancellable: true, parent: new CancellationScope({ cancellable: false }) });
  const lease = watching.run(() => longStep('A host runs the trial', 'watchHost', input));
  await Promise.race([runChild(launch, 'REQUEST_CANCEL'), lease]).finally(() => watching.cancel());
}

/** Runs one trial after another. A campaign has as many lanes as its concurrency. */
export async function campaignLane({ delayMs, ...first }: LaneInput): Promise<void> {
  if (delayMs) await sleep(delayMs, { summary: 'Let the lanes before this one begin' });
  for (let { turn } = first; turn < first.turn + TRIALS_PER_HISTORY; turn += 1) {
    const input = { ...first, turn };
    const launch = await longStep('Count the last trial, and take the next', 'nextTrial', input);
    if (launch === null) return;
    setCurrentDetails(launch.summary);
    await (launch.queue === undefined ? runChild(launch, 'REQUEST_CANCEL') : runOnHost(launch, input));
  }
  await continueAsNewUnlessCancelled<typeof campaignLane>({ ...first, turn: first.turn + TRIALS_PER_HISTORY });
}

export function campaignRun({ id, lanes }: Ref & { lanes: number }): Promise<Closed> {
  return asExecution({ id }, async () => {
    await doChore({ id }, 'stock');
    setCurrentDetails('The trials run');
    const gapMs = Math.min(LANE_GAP_MS, Math.floor(MAX_RAMP_MS / lanes));
    const runLane = (lane: number): Promise<void> =>
      executeCancellableChild(campaignLane, [{ id, lane, turn: 1, delayMs: (lane - 1) * gapMs }], {
        workflowId: `${id}/lane-${lane}`,
        staticSummary: `Lane ${lane}`,
      });
    const running = Array.from({ length: lanes }, (_, index) => runLane(index + 1));
    // After a cancel, each lane first has its trial's evidence stored.
    await Promise.all(running).finally(
      () => CancellationScope.current().consideredCancelled && Promise.allSettled(running),
    );
    await doChore({ id }, 'summary');
  });
}

export const campaignRejudge = (ref: Ref): Promise<Closed> => asExecution(ref, () => doChore(ref, 'rejudge'));
