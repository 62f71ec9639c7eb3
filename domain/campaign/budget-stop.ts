// Whether a limit that a trial met was its test's, or one that the campaign's budget set.

import { unpricedTokensOf } from '../concorde/workers.js';
import { type Limits, sessionCapOf } from '../session/limits.js';
import type { Account } from '../verdicts/account.js';
import { noVerdict } from '../verdicts/checks.js';
import type { Assignment } from './campaign.js';
import { BUDGET } from './ledger.js';

export const OUT_OF_TIME = noVerdict(BUDGET, "The campaign's time ran out during the trial.");

export const isPastDeadline = ({ deadline }: Assignment, at: number): boolean =>
  deadline !== null && at >= deadline - 1000;

/** Says what the campaign's budget cut the trial short by, or null. `own` are the limits in the campaign's file. */
export function shareUsedUp({ limits: given }: Assignment, own: Limits, account: Account): string | null {
  const { limit, workers, cost_usd: sessionsUsd } = account;
  const dollars = (share: number | null | undefined): string =>
    `It used up its share of the budget, $${share?.toFixed(4)}.`;
  const total = given.maxTotalCost === own.maxTotalCost ? null : dollars(given.maxTotalCost);
  if (limit?.cause === 'max_cost') {
    if (given.maxCost !== sessionCapOf(own)) return dollars(given.maxCost);
    // A later session of a case is capped at what workers have left of the total, which may be less than its own cap.
    return sessionsUsd !== null && sessionsUsd < (given.maxCost ?? 0) ? total : null;
  }
  if (limit?.cause !== 'budget_spent') return null;
  if (unpricedTokensOf(workers) < (given.maxUnpricedTokens ?? Number.POSITIVE_INFINITY)) return total;
  return given.maxUnpricedTokens === own.maxUnpricedTokens
    ? null
    : `It used up its share of the budget, ${Math.ceil(given.maxUnpricedTokens ?? 0)} tokens.`;
}
