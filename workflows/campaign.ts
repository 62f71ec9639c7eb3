import { CancellationScope, condition, patched, setCurrentDetails, sleep } from '@temporalio/workflow';
import { type Ref, validationParts } from '../domain/protocol/protocol.js';
import { continueAsNewUnlessCancelled, executeCancellableChild } from './children.js';
import { asExecution, type Closed } from './execution.js';
import { runOnAnyHost, runOnHost } from './hosts.js';
import { inLanes } from './lanes.js';
import { runChild, runPart } from './parts.js';
import { doChore, lookUntil } from './steps.js';

export interface LaneInput extends Ref {
  lane: number;
  turn: number;
  /** Before its first trial. Only older histories have it. */
  delayMs?: number;
}

/** After this many trials a lane goes on in a new history. */
const TRIALS_PER_HISTORY = 25;

/** A long wait uses a turn up, so that waiting too leads to a new history. */
const hasWaitedLong = (looks: number): boolean => looks >= 4 && patched('wait-uses-turns');

/** Lanes that begin together stay in step, and queue for the processor and the server at every trial's start and end. */
const LANES_A_SECOND = 10;
const MAX_RAMP_SECONDS = 10;

/** Whole seconds, since Temporal's timers are no finer. */
const secondsBefore = (lane: number, lanes: number): number =>
  Math.floor((lane - 1) / Math.max(LANES_A_SECOND, lanes / MAX_RAMP_SECONDS));

/** Runs one trial after another. A campaign has as many lanes as its concurrency. */
export async function campaignLane({ delayMs, ...first }: LaneInput): Promise<void> {
  if (delayMs) await sleep(delayMs, { summary: 'Let the lanes before this one begin' });
  for (let { turn } = first; turn < first.turn + TRIALS_PER_HISTORY; turn += 1) {
    const input = { ...first, turn };
    const next = await lookUntil('Count the last trial, and take the next', 'nextTrial', input, hasWaitedLong);
    if (next === null) return;
    if (next === undefined) continue;
    setCurrentDetails(next.summary);
    if ('sharedQueue' in next) await runOnAnyHost(next, input);
    else await (next.queue === undefined ? runChild(next, 'REQUEST_CANCEL') : runOnHost(next, input));
  }
  await continueAsNewUnlessCancelled<typeof campaignLane>({ ...first, turn: first.turn + TRIALS_PER_HISTORY });
}

interface Validation {
  count: number;
  lanes: number;
  attempts: number;
}

/** Validates one case. Only a failure of the machine or the network is tried again. */
export async function campaignValidation({
  id,
  number,
  attempts,
}: Ref & { number: number; attempts: number }): Promise<void> {
  for (let attempt = 1; attempt <= attempts; attempt += 1) {
    const { fetch, validate } = validationParts(number, attempt);
    const isFetched = await runPart({ id }, fetch, 'Fetch the base commit');
    if (isFetched && (await runPart({ id }, validate, 'Validate the case'))) return;
  }
}

function validateCases(id: string, { count, lanes, attempts }: Validation): Promise<void> {
  setCurrentDetails('The cases are validated');
  return inLanes(count, lanes, (number) =>
    executeCancellableChild(campaignValidation, [{ id, number, attempts }], {
      workflowId: `${id}/validation-${number}`,
      staticSummary: `Validation ${number} of ${count}`,
    }),
  );
}

async function runLanes(id: string, lanes: number): Promise<void> {
  let hasOneEnded = false;
  async function runLane(lane: number): Promise<void> {
    const seconds = secondsBefore(lane, lanes);
    // Once a lane has found nothing more to take, the rest have no reason to wait.
    if (seconds > 0 && patched('ramp-before-lanes'))
      await condition(() => hasOneEnded, seconds * 1000, { summary: `Let the lanes before lane ${lane} begin` });
    await executeCancellableChild(campaignLane, [{ id, lane, turn: 1 }], {
      workflowId: `${id}/lane-${lane}`,
      staticSummary: `Lane ${lane}`,
    });
    hasOneEnded = true;
  }
  const running = Array.from({ length: lanes }, (_, index) => runLane(index + 1));
  // After a cancel, each lane first has its trial's evidence stored.
  await Promise.all(running).finally(
    () => CancellationScope.current().consideredCancelled && Promise.allSettled(running),
  );
}

export function campaignRun({
  id,
  lanes,
  validation,
}: Ref & { lanes: number; validation?: Validation }): Promise<Closed> {
  return asExecution({ id }, async () => {
    if (validation) await validateCases(id, validation);
    await doChore({ id }, 'stock');
    setCurrentDetails('The trials run');
    await runLanes(id, lanes);
    await doChore({ id }, 'summary');
  });
}

export const campaignRejudge = (ref: Ref): Promise<Closed> => asExecution(ref, () => doChore(ref, 'rejudge'));
