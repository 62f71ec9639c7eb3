// A lane's one step between two trials: count the last, and take the next.

import { basename } from 'node:path';
import type { Budget } from '../../domain/campaign/campaign.js';
import { type Assignment, type Outline, trialAt, trialCount } from '../../domain/campaign/campaign.js';
import type { Decision } from '../../domain/campaign/ledger.js';
import { deadlineOf, decide, type Entry, type Ledger, type Running, take } from '../../domain/campaign/ledger.js';
import { limitsWithin, type Share } from '../../domain/campaign/shares.js';
import { allowedAtOnce } from '../../domain/campaign/throttle.js';
import { trialLaunch } from '../../domain/executions/launch.js';
import { found, type Launch, type Poll } from '../../domain/protocol/protocol.js';
import { waitsUntil } from '../../engine/executions/delays.js';
import { Execution } from '../../engine/executions/execution.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { abandon } from '../../engine/lifecycle/abandon.js';
import { closePart } from '../../engine/lifecycle/close.js';
import type { HookTable } from '../../engine/lifecycle/hooks.js';
import { exists } from '../../system/files/paths.js';
import { holds, hostsWithRoom, isLost, namespaceOf, partNameOf, takeSlot } from './hosts.js';
import { countAttempt, skipCancelled } from './settle.js';
import { attemptName, Campaign } from './store.js';
import { trialRequest } from './trial.js';

interface LanePosition {
  lane: number;
  /** Counts the trials that the lane has taken. Histories hold this name. */
  turn: number;
}

function assignmentOf(
  campaign: Campaign,
  outline: Outline,
  { trial, attempt }: Entry,
  share: Share,
  deadline: number | null,
): Assignment {
  const { test, arm, repeat } = trialAt(outline, trial);
  const limits = { ...limitsWithin(outline, share), model: arm.model };
  const own = campaign.test(test);
  const validated = outline.validated?.includes(own.name) || undefined;
  return { folder: campaign.folder, trial, attempt, repeat, test: own, arm, limits, deadline, validated };
}

function report(execution: Execution, ledger: Ledger, outline: Outline, waiting = ''): void {
  const { counts, running, chargedUsd, throttle } = ledger;
  const fewer = throttle === null ? '' : `; at most ${allowedAtOnce(ledger)} at once, as the provider refused workers`;
  const { passed, failed, unjudged } = counts;
  const tally = `${passed} passed, ${failed} failed, ${unjudged} unjudged, ${Object.keys(running).length} running`;
  execution.report({
    step: `${passed + failed + unjudged} of ${trialCount(outline)} trials: ${tally}${fewer}${waiting}`,
    costUsd: chargedUsd || null,
  });
}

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

/** Null when this lane has nothing more to do. A lane that is still at work takes whatever its own trial leaves to do. */
export async function nextTrial(
  table: HookTable,
  execution: Execution,
  { lane, turn }: LanePosition,
  watch: Watch,
): Promise<Poll<Launch | null>> {
  const { store, onHosts, lanes } = execution.request('campaign run');
  if (!Number.isInteger(lane) || lane < 1 || lane > lanes) throw new Error(`${execution.id} has no lane ${lane}`);
  const namespace = onHosts ? namespaceOf(execution.home) : '';
  const campaign = Campaign.of(execution);
  const [outline, ledger, budget] = [campaign.outline(), campaign.liveLedger(), campaign.budget()];
  const deadline = deadlineOf(ledger, budget);
  const assign = (entry: Entry, share: Share): Assignment => assignmentOf(campaign, outline, entry, share, deadline);
  const launch = (running: Running): Poll<Launch> => {
    const assignment = assign(running, running);
    const name = basename(running.id);
    if (!running.slot && execution.part(name) === null)
      execution.addPart(name, trialRequest(assignment, execution.environment()));
    return found({ ...trialLaunch(running.id, assignment, running.slot !== null), queue: running.slot?.queue });
  };

  const last = ledger.running[lane];
  // After a lost database, the lane's new workflow counts its turns from 1 again.
  if (last && (last.turn === turn || (turn === 1 && campaign.attempt(last) === null))) {
    campaign.saveLedger({ ...ledger, running: { ...ledger.running, [lane]: { ...last, turn } } });
    return launch(last);
  }
  if (last) {
    if (!last.slot) await closeTrial(table, execution, last.id);
    countAttempt(campaign, ledger, String(lane));
  }

  const hasSkipped = skipCancelled(campaign, ledger, outline);
  const decision = decideNow(execution, ledger, outline, budget);
  if (typeof decision === 'object') {
    const { take: entry, ...share } = decision;
    const slot = onHosts ? takeSlot(store, hostsWithRoom(store, namespace, entry.avoid), assign(entry, share)) : null;
    if (slot || !onHosts) {
      const id = slot
        ? `${slot.host}/${partNameOf({ ...entry, folder: campaign.folder })}`
        : `${execution.id}/trial-${attemptName(entry)}`;
      const running = { ...entry, turn, ...share, id, slot };
      take(ledger, String(lane), running);
      campaign.saveLedger(ledger);
      report(execution, ledger, outline);
      return launch(running);
    }
  }
  if (last || hasSkipped) campaign.saveLedger(ledger);
  report(execution, ledger, outline, typeof decision === 'object' ? '; waiting for a host with room' : '');
  if (decision === 'end') return found(null);
  watch({
    name: 'room',
    folders: [],
    isOver() {
      const now = decideNow(execution, campaign.liveLedger(), outline, campaign.budget());
      return (
        now === 'end' || (now !== 'wait' && (!onHosts || hostsWithRoom(store, namespace, now.take.avoid).length > 0))
      );
    },
  });
  return { pending: true };
}

/** Waits until a lane's trial has its result in the store, or its host is lost. */
export function watchHost(execution: Execution, { lane, turn }: LanePosition, watch: Watch): Poll<null> {
  const campaign = Campaign.of(execution);
  const { store } = execution.request('campaign run');
  const running = campaign.liveLedger().running[lane];
  if (running?.turn !== turn || running.slot === null) return found(null);
  const { host, number } = running.slot;
  const isOver = (): boolean =>
    exists(campaign.attemptFile(running)) || isLost(store, host) || !holds(store, host, number, basename(running.id));
  if (isOver()) return found(null);
  watch({ name: 'host', folders: [], isOver });
  return { pending: true };
}
