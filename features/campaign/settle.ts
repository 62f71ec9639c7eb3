// Enters finished attempts into the ledger, and closes that when the campaign's execution ends.
import { basename } from 'node:path';
import { type Budget, trialAt } from '../../domain/campaign/campaign.js';
import { deadlineOf, HOST_LOST, hasWork, type Ledger, type Running, settle } from '../../domain/campaign/ledger.js';
import type { ErrorBody } from '../../domain/common/errors.js';
import { noVerdict } from '../../domain/verdicts/checks.js';
import type { Execution } from '../../engine/executions/execution.js';
import { freeSlot, leaseOf } from './hosts.js';
import { Campaign } from './store.js';

/** An attempt that has no result by now is given up, and a result of it that comes later is refused. */
export function countAttempt(execution: Execution, ledger: Ledger, lane: string): void {
  const { store } = execution.request('campaign run');
  const campaign = Campaign.of(execution);
  const outline = campaign.outline();
  const running = ledger.running[lane] as Running;
  const { trial, attempt, slot, id } = running;
  if (campaign.attempt(running) === null) {
    const { test, arm, repeat } = trialAt(outline, trial);
    const host = (slot && leaseOf(store, slot.host)?.name) ?? slot?.host ?? '';
    campaign.publish({
      ...noVerdict(slot ? HOST_LOST : 'process_lost', `${slot ? `The host ${host}` : 'The trial'} gave no result.`),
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
export function closeLedger(execution: Execution, error?: ErrorBody): void {
  const campaign = Campaign.of(execution);
  if (!campaign.exists) return;
  const [ledger, outline, budget] = [campaign.ledger(), campaign.outline(), campaign.budget()];
  if (ledger.endedAt !== null) return;
  ledger.endedAt = Date.now();
  for (const lane of Object.keys(ledger.running)) countAttempt(execution, ledger, lane);
  if (hasWork(ledger, outline))
    ledger.halt ??= { state: 'stopped', reason: error?.detail ?? whatIsSpent(ledger, budget) };
  campaign.saveLedger(ledger);
}
