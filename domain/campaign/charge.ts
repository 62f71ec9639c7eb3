// What an attempt takes from its campaign's budget.

import { unpricedTokensOf } from '../concorde/workers.js';
import type { Attempt } from './attempt.js';
import type { Ledger } from './ledger.js';
import type { Share } from './shares.js';

/** With these, a session that has done nothing yet has spent nothing. */
const FREE = ['authentication', 'api_refused', 'not_started'];

/**
 * What nobody reported is assumed, up to the trial's share. A session may have spent its whole cap, or without one as much as the dearest, a worker's round
 * that was cut short as much as the dearest round, and the workers of a lost trial as much as the dearest trial.
 */
export function charge(ledger: Ledger, attempt: Attempt, { reservedUsd, sessionUsd = reservedUsd }: Share): void {
  const { costUsd, workersCostUsd, isCostComplete, cause, didWork, workers = [] } = attempt;
  for (const { tokens, cost_usd, rounds, usage_complete } of workers) {
    const ended = Math.max(1, usage_complete ? rounds : rounds - 1);
    if (tokens !== null) ledger.dearestRoundUsd = Math.max(ledger.dearestRoundUsd ?? 0, (cost_usd ?? 0) / ended);
  }
  const known = (costUsd ?? 0) + (workersCostUsd ?? 0);
  const isLost = attempt.directory === null;
  const isSessionKnown = isCostComplete || (FREE.includes(cause) && !didWork && known === 0 && workers.length === 0);
  const cutShort = workers.filter(({ usage_complete }) => !usage_complete).length;
  const assumed =
    (isSessionKnown ? (costUsd ?? 0) : Math.max(costUsd ?? 0, sessionUsd ?? ledger.dearestUsd)) +
    (isLost && !isSessionKnown ? ledger.dearestTotalUsd : (workersCostUsd ?? 0)) +
    cutShort * (ledger.dearestRoundUsd ?? sessionUsd ?? 0);
  const tokens = unpricedTokensOf(workers);
  ledger.chargedUsd += Math.max(known, Math.min(assumed, reservedUsd ?? assumed));
  ledger.chargedTokens += isLost ? ledger.mostTokens : tokens;
  ledger.dearestUsd = Math.max(ledger.dearestUsd, costUsd ?? 0);
  ledger.dearestTotalUsd = Math.max(ledger.dearestTotalUsd, known);
  ledger.mostTokens = Math.max(ledger.mostTokens, tokens);
}
