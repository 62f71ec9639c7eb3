// Enters finished attempts into the ledger, and closes that when the campaign's execution ends.

import { basename, join } from 'node:path';
import { type Budget, trialAt } from '../../domain/campaign/campaign.js';
import { BUDGET, deadlineOf, hasWork, type Ledger, type Running, settle } from '../../domain/campaign/ledger.js';
import { verdictOfSilence } from '../../domain/campaign/no-result.js';
import type { ErrorBody } from '../../domain/common/errors.js';
import { damageIn } from '../../system/files/json.js';
import { namesIn } from '../../system/files/paths.js';
import { freeSlot, leaseOf } from './hosts.js';
import { Campaign } from './store.js';

/** An attempt that has no result by now is given up, and a result of it that comes later is refused. */
export function countAttempt(campaign: Campaign, ledger: Ledger, lane: string): void {
  const { store } = campaign;
  const outline = campaign.outline();
  const running = ledger.running[lane] as Running;
  const { trial, attempt, slot, id } = running;
  if (campaign.attempt(running) === null) {
    const { test, arm, repeat } = trialAt(outline, trial);
    const host = (slot && leaseOf(store, slot.host)?.name) ?? slot?.host ?? '';
    campaign.publish({
      ...verdictOfSilence(slot ? host : null),
      capUsd: running.sessionUsd ?? running.reservedUsd,
      ...{
        version: 1,
        trial,
        attempt,
        test: outline.tests[test]?.name ?? '',
        arm: arm.name,
        repeat,
        host,
        directory: null,
      },
      ...{ startedAt: Date.now(), endedAt: Date.now(), costUsd: null, isCostComplete: false, workersCostUsd: null },
      timeline: [],
      transcripts: [],
    });
  }
  const result = campaign.attempt(running);
  if (result) settle(ledger, lane, result, outline);
  if (slot) freeSlot(store, slot.host, slot.number, basename(id));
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
  for (const lane of Object.keys(ledger.running)) countAttempt(campaign, ledger, lane);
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
  for (const campaign of namesIn(join(store, 'campaigns')).map((id) => Campaign.in(store, id)))
    damageIn(() => campaign.exists && campaign.ledger().execution === execution && closeLedger(campaign, cancelled));
}
