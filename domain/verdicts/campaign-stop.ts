// Whether a limit that a trial met was its test's, or one that the campaign's budget set.
import type { Assignment } from '../campaign.js';
import { BUDGET } from '../ledger.js';
import { type Limits, sessionCapOf } from '../limits.js';
import { unpricedTokensOf } from '../workers.js';
import type { Account } from './account.js';
import { noVerdict } from './checks.js';

export const OUT_OF_TIME = noVerdict(BUDGET, "The campaign's time ran out during the trial.");

export const isPastDeadline = ({ deadline }: Assignment, at: number): boolean =>
  deadline !== null && at >= deadline - 1000;

/** Says what the campaign's budget cut the trial short by, or null. `own` are the limits in the campaign's file. */
export function shareUsedUp({ limits: given }: Assignment, own: Limits, { limit, workers }: Account): string | null {
  const dollars = (share: number | null | undefined): string =>
    `It used up its share of the budget, $${share?.toFixed(4)}.`;
  if (limit?.cause === 'max_cost') return given.maxCost === sessionCapOf(own) ? null : dollars(given.maxCost);
  if (limit?.cause !== 'budget_spent') return null;
  if (unpricedTokensOf(workers) < (given.maxUnpricedTokens ?? Number.POSITIVE_INFINITY))
    return given.maxTotalCost === own.maxTotalCost ? null : dollars(given.maxTotalCost);
  return given.maxUnpricedTokens === own.maxUnpricedTokens
    ? null
    : `It used up its share of the budget, ${Math.ceil(given.maxUnpricedTokens ?? 0)} tokens.`;
}
