// Enters finished attempts into the ledger, and closes that when the campaign's execution ends.

import type { Attempt } from '../../domain/campaign/attempt.js';
import { type Budget, type Outline, trialAt } from '../../domain/campaign/campaign.js';
import {
  BUDGET,
  begunIn,
  deadlineOf,
  dropCancelled,
  hasWork,
  hostOf,
  type Ledger,
  putBack,
  type Running,
  settle,
  wasCancelledAlone,
} from '../../domain/campaign/ledger.js';
import { NEVER_BEGUN, verdictOfSilence } from '../../domain/campaign/no-result.js';
import { steer } from '../../domain/campaign/steering.js';
import type { ErrorBody } from '../../domain/common/errors.js';
import type { TrialVerdict } from '../../domain/verdicts/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import { damageIn } from '../../system/files/json.js';
import { Campaign, campaignsIn, type Which } from './store.js';

/** An attempt of which nothing is known but its place in the plan. */
export function blankAttempt(outline: Outline, { trial, attempt }: Which, verdict: TrialVerdict): Attempt {
  const { test, arm, repeat } = trialAt(outline, trial);
  return {
    ...verdict,
    ...{ version: 1, trial, attempt, test: outline.tests[test]?.name ?? '', arm: arm.name, repeat },
    ...{ host: '', directory: null, startedAt: Date.now(), endedAt: Date.now() },
    ...{ costUsd: null, isCostComplete: false, workersCostUsd: null, timeline: [], transcripts: [] },
  };
}

/** An attempt that has no result by now is given up, and a result of it that comes later is refused. */
export function countAttempt(campaign: Campaign, ledger: Ledger, lane: string): void {
  const outline = campaign.outline();
  const running = ledger.running[lane] as Running;
  const { trial, slot } = running;
  if (campaign.attempt(running) === null) {
    const host = hostOf(running) ?? '';
    const capUsd = running.sessionUsd ?? running.reservedUsd;
    campaign.publish({ ...blankAttempt(outline, running, verdictOfSilence(slot ? host : null)), host, capUsd });
  }
  const result = campaign.attempt(running);
  if (result && wasCancelledAlone(ledger, result)) campaign.markCancelled(trial);
  if (result) settle(ledger, lane, result, outline);
}

/** Brings the queue up to date with cancels and results. Says whether the ledger has changed. */
export function updateQueue(campaign: Campaign, ledger: Ledger, outline: Outline): boolean {
  const [before, cancelled] = [JSON.stringify(ledger), campaign.cancelled()];
  // Each may bring one of the other's trials to the head of the queue.
  for (let head = 0; head !== ledger.next; ) {
    head = ledger.next;
    for (const trial of dropCancelled(ledger, cancelled, outline))
      campaign.publish({ ...blankAttempt(outline, { trial, attempt: 1 }, NEVER_BEGUN), isCostComplete: true });
    steer(ledger, outline);
  }
  return JSON.stringify(ledger) !== before;
}

/** The executions of the running trials that are to be cancelled. */
export function cancelledTrials(execution: Execution): string[] {
  const campaign = Campaign.of(execution);
  const cancelled = campaign.cancelled();
  if (cancelled.size === 0) return [];
  return begunIn(campaign.ledger()).flatMap(({ trial, id }) => (cancelled.has(trial) ? id : []));
}

function whatIsSpent(ledger: Ledger, budget: Budget): string {
  if (Date.now() >= (deadlineOf(ledger, budget) ?? Number.POSITIVE_INFINITY))
    return `Its budget of ${budget.seconds} seconds is spent.`;
  if (ledger.chargedTokens >= (budget.tokens ?? Number.POSITIVE_INFINITY))
    return `Its budget of ${budget.tokens} tokens is spent.`;
  return `Its budget of $${budget.dollars} is spent. A cost that was never reported counts as the most that is likely.`;
}

/** Says in the ledger why the trials have ended, if some are left. Those that were running are put back. */
export function closeLedger(campaign: Campaign, error?: ErrorBody): void {
  if (!campaign.exists) return;
  const [ledger, outline] = [campaign.ledger(), campaign.outline()];
  if (ledger.endedAt !== null) {
    // One that was made anew has ended already, and is not on file yet.
    campaign.saveLedger(ledger);
    return;
  }
  ledger.endedAt = Date.now();
  for (const lane of Object.keys(ledger.running)) if (!putBack(ledger, lane)) countAttempt(campaign, ledger, lane);
  updateQueue(campaign, ledger, outline);
  if (hasWork(ledger, outline))
    ledger.halt ??= {
      state: 'stopped',
      cause: error?.code ?? BUDGET,
      reason: error?.detail ?? whatIsSpent(ledger, campaign.budget()),
    };
  campaign.saveLedger(ledger);
}

/** For an execution that was given up with its record, so that it is unknown which campaign it drove, if any. */
export function closeLedgersOf(store: string, execution: string): void {
  const cancelled = { code: 'cancelled', detail: `${execution} was cancelled.` };
  for (const campaign of campaignsIn(store))
    damageIn(() => campaign.exists && campaign.ledger().execution === execution && closeLedger(campaign, cancelled));
}
