// A lane's steps between two trials: count the last, take the next, and note the host that took it.

import { basename } from 'node:path';
import * as z from 'zod';
import type { Budget, Outline } from '../../domain/campaign/campaign.js';
import type { Decision, Ledger, Running } from '../../domain/campaign/ledger.js';
import { deadlineOf, decide, hostOf, putBack, take } from '../../domain/campaign/ledger.js';
import { steer, withWanted } from '../../domain/campaign/steering.js';
import { allowedAtOnce } from '../../domain/campaign/throttle.js';
import { EXECUTION_ID } from '../../domain/executions/execution.js';
import { trialLaunch, trialSummary } from '../../domain/executions/launch.js';
import type { Offer, Taker } from '../../domain/protocol/hosts.js';
import { found, type Launch, type Poll } from '../../domain/protocol/protocol.js';
import { waitsUntil } from '../../engine/executions/delays.js';
import { Execution } from '../../engine/executions/execution.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { abandon } from '../../engine/lifecycle/abandon.js';
import { closePart } from '../../engine/lifecycle/close.js';
import type { HookTable } from '../../engine/lifecycle/hooks.js';
import { assignmentOf, partNameOf, sharedQueueOf } from './assignment.js';
import { progressOf } from './progress.js';
import { countAttempt, updateQueue } from './settle.js';
import { attemptName, Campaign } from './store.js';
import { trialRequest } from './trial.js';

export interface LanePosition {
  lane: number;
  /** Counts the trials that the lane has taken. Histories hold this name. */
  turn: number;
}

const takerSchema = z.object({
  host: z.string().regex(EXECUTION_ID),
  name: z.string(),
  queue: z.string().min(1),
  leaseSeconds: z.number().positive(),
}) satisfies z.ZodType<Taker>;

/** A trial whose own record is damaged harms no other. */
async function closeTrial(table: HookTable, { home }: Execution, id: string): Promise<void> {
  const [part] = Execution.readable(home, [id]);
  if (part === undefined) await abandon(home, id);
  else if (part.isOpen) await closePart(table, part);
}

/** No trial begins while the campaign is being cancelled, or its login waits for a usage limit. */
function decideNow(execution: Execution, ledger: Ledger, outline: Outline, budget: Budget): Decision {
  if (execution.has('cancel')) return 'wait';
  const decision = decide(ledger, outline, budget, Date.now());
  return decision !== 'end' && waitsUntil(execution) !== null ? 'wait' : decision;
}

function msLeftOf(ledger: Ledger, budget: Budget): number | null {
  const deadline = deadlineOf(ledger, budget);
  return deadline === null ? null : deadline - Date.now();
}

function launchOf(execution: Execution, ledger: Ledger, running: Running): Launch {
  const [campaign, { id, slot, msLeft }] = [Campaign.of(execution), running];
  const assignment = assignmentOf(campaign, running, deadlineOf(ledger, campaign.budget()));
  if (!slot && execution.part(basename(id)) === null)
    execution.addPart(basename(id), trialRequest(assignment, execution.environment()));
  const launch = trialLaunch(id, assignment, hostOf(running), msLeft ?? msLeftOf(ledger, campaign.budget()));
  return { ...launch, queue: slot?.queue, leaseSeconds: slot?.leaseSeconds };
}

/** The lane is signalled if the trial should wait no longer. */
function offerOf(execution: Execution, running: Running, watch: Watch): Offer {
  const campaign = Campaign.of(execution);
  watch({
    name: 'offer',
    folders: [],
    isOver() {
      const ledger = campaign.liveLedger();
      const isLate = (msLeftOf(ledger, campaign.budget()) ?? 1) <= 0;
      const isCrowded = Object.keys(ledger.running).length > allowedAtOnce(ledger);
      return ledger.halt !== null || isLate || isCrowded || campaign.cancelled().has(running.trial);
    },
  });
  const summary = trialSummary(assignmentOf(campaign, running, null));
  return { sharedQueue: sharedQueueOf(campaign.store), part: running.id, avoid: running.avoid, summary };
}

/** Null when this lane has nothing more to do. A lane that is still at work takes whatever its own trial leaves to do. */
export async function nextTrial(
  table: HookTable,
  execution: Execution,
  { lane, turn }: LanePosition,
  watch: Watch,
): Promise<Poll<Launch | Offer | null>> {
  const { onHosts, lanes } = execution.request('campaign run');
  if (!Number.isInteger(lane) || lane < 1 || lane > lanes) throw new Error(`${execution.id} has no lane ${lane}`);
  const campaign = Campaign.of(execution);
  const [outline, ledger, budget] = [campaign.outline(), campaign.liveLedger(), campaign.budget()];

  const wasWaiting = putBack(ledger, String(lane));
  const last = ledger.running[lane];
  // A lane may ask for an earlier turn: after a crash it repeats its local steps, and after a lost database all of them.
  if (last && (last.turn === turn || (turn < last.turn && campaign.attempt(last) === null))) {
    campaign.saveLedger({ ...ledger, running: { ...ledger.running, [lane]: { ...last, turn } } });
    return found(launchOf(execution, ledger, last));
  }
  if (last) {
    if (!last.slot) await closeTrial(table, execution, last.id);
    countAttempt(campaign, ledger, String(lane));
  }

  const hasChanged = updateQueue(campaign, ledger, outline);
  const decision = decideNow(execution, ledger, outline, budget);
  if (typeof decision === 'object') {
    const { take: entry, ...share } = decision;
    const place = onHosts
      ? { id: partNameOf(campaign, entry), waits: true }
      : { id: `${execution.id}/trial-${attemptName(entry)}` };
    const running = { ...entry, turn, ...share, ...place, slot: null };
    take(ledger, String(lane), running);
    // The plan comes first. After a crash in between, its last trial is simply the next.
    const grown = withWanted(outline, ledger);
    if (grown) campaign.saveOutline(grown);
    steer(ledger, grown ?? outline);
    campaign.saveLedger(ledger);
    execution.report(progressOf(ledger, grown ?? outline));
    return found(onHosts ? offerOf(execution, running, watch) : launchOf(execution, ledger, running));
  }
  if (last || wasWaiting || hasChanged) campaign.saveLedger(ledger);
  execution.report(progressOf(ledger, outline));
  if (decision === 'end') return found(null);
  watch({
    name: 'room',
    folders: [],
    isOver: () =>
      decideNow(
        execution,
        campaign.liveLedger(),
        outline.bisection ? campaign.outline() : outline,
        campaign.budget(),
      ) !== 'wait',
  });
  return { pending: true };
}

/** Null if the trial is not to run after all. Its share is worked out anew, since it may have waited long. */
export function placeTrial(
  execution: Execution,
  { lane, turn, taker }: LanePosition & { taker: Taker },
): Launch | null {
  const campaign = Campaign.of(execution);
  const [outline, ledger, budget] = [campaign.outline(), campaign.liveLedger(), campaign.budget()];
  const waiting = ledger.running[lane];
  if (waiting?.turn !== turn) return null;
  if (!putBack(ledger, String(lane))) return launchOf(execution, ledger, waiting);
  steer(ledger, outline);
  const decision = decideNow(execution, ledger, outline, budget);
  // Anyone who reaches Temporal can answer for a host.
  const slot = takerSchema.safeParse(taker).data;
  if (typeof decision !== 'object' || decision.take.trial !== waiting.trial) return null;
  if (campaign.cancelled().has(waiting.trial) || !slot) return null;
  const { take: entry, ...share } = decision;
  const running = {
    ...entry,
    turn,
    ...share,
    id: `${slot.host}/${waiting.id}`,
    slot: { ...slot, number: 0 },
    msLeft: msLeftOf(ledger, budget),
  };
  take(ledger, String(lane), running);
  campaign.saveLedger(ledger);
  execution.report(progressOf(ledger, outline));
  return launchOf(execution, ledger, running);
}
