import { CancellationScope, patched, setCurrentDetails, sleep } from '@temporalio/workflow';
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
  /** Before its first trial. */
  delayMs?: number;
}

/** After this many trials a lane goes on in a new history. */
const TRIALS_PER_HISTORY = 25;

/** A long wait uses a turn up, so that waiting too leads to a new history. */
const hasWaitedLong = (looks: number): boolean => looks >= 4 && patched('wait-uses-turns');

/** Lanes that begin together stay in step, and queue for the processor and the server at every trial's start and end. */
const LANE_GAP_MS = 300;
const MAX_RAMP_MS = 10_000;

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

export function campaignRun({
  id,
  lanes,
  validation,
}: Ref & { lanes: number; validation?: Validation }): Promise<Closed> {
  return asExecution({ id }, async () => {
    if (validation) await validateCases(id, validation);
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
