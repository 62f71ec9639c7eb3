// How much of a campaign's budget the next trial may spend. Shares never add up to more than is left.

import { sessionCapOf } from '../session/limits.js';
import { type Budget, mostTrials, type Outline, replayPairsOf } from './campaign.js';
import type { Ledger, Running } from './ledger.js';

export type Share = Pick<Running, 'reservedUsd' | 'sessionUsd' | 'reservedTokens'>;

/** Less than this buys nothing. */
const MIN_SHARE_USD = 0.0001;
/** A session that is stopped is charged its whole cap, so what is left is cut into at least so many caps. */
const MIN_CAPS = 10;

interface BudgetPool {
  left: number;
  /** By each running trial. */
  reserved: number[];
  /** The campaign file's own limit for a trial. */
  cap: number | null;
  dearest: number;
  shares: number;
  smallest: number;
}

/** With much less than a trial is likely to need, it is better to wait for what the others leave. */
function portionOf({ left, reserved, cap, dearest, shares, smallest }: BudgetPool): number | 'wait' | 'end' {
  const free = reserved.reduce((rest, one) => rest - one, left);
  const likely = dearest > 0 ? Math.min(cap ?? Number.POSITIVE_INFINITY, 2 * dearest) : (cap ?? 0);
  const portion = Math.min(free, cap ?? Math.max(likely, left / shares));
  if (reserved.length > 0 && portion < Math.max(likely, smallest)) return 'wait';
  return portion < smallest ? 'end' : portion;
}

/** `hasWorkers`: the trial's arm has Concorde. */
export function shareOf(ledger: Ledger, outline: Outline, budget: Budget, hasWorkers: boolean): Share | 'wait' | 'end' {
  const { maxTotalCost = null, maxUnpricedTokens = null } = outline.limits;
  const sessionCap = sessionCapOf(outline.limits);
  const others = Object.values(ledger.running);
  const { passed, failed, unjudged } = ledger.counts;
  const trialsLeft = mostTrials(outline) - passed - failed - unjudged - (ledger.saved?.length ?? 0);
  const caps = Math.min(trialsLeft, Math.max(MIN_CAPS, outline.concurrency));
  // Until one trial has shown what it needs, several at once might all be cut off, and leave nothing.
  const isFirst = hasWorkers ? !ledger.hasJudgedConcorde : passed + failed <= replayPairsOf(outline).length;
  const portion = (pot: BudgetPool): number | 'wait' | 'end' =>
    isFirst && pot.cap === null && others.length > 0 ? 'wait' : portionOf(pot);
  // What workers spend is seen round by round, so their share can be large.
  const lanes = isFirst ? 1 : Math.min(trialsLeft, outline.concurrency);

  const left = (budget.dollars ?? 0) - ledger.chargedUsd;
  const dollars = { left, reserved: others.map(({ reservedUsd }) => reservedUsd ?? 0), smallest: MIN_SHARE_USD };
  const forSession = { ...dollars, cap: sessionCap, dearest: ledger.dearestUsd, shares: caps };
  const forAll = { ...dollars, cap: maxTotalCost, dearest: ledger.dearestTotalUsd, shares: lanes };
  const ownCap = hasWorkers ? maxTotalCost : sessionCap;
  const reservedUsd = budget.dollars === null ? ownCap : portion(hasWorkers ? forAll : forSession);
  const reservedTokens =
    hasWorkers && budget.tokens !== undefined
      ? portion({
          left: budget.tokens - ledger.chargedTokens,
          reserved: others.map((other) => other.reservedTokens ?? 0),
          cap: maxUnpricedTokens,
          dearest: ledger.mostTokens,
          shares: lanes,
          smallest: 1,
        })
      : undefined;
  if (reservedUsd === 'end' || reservedTokens === 'end') return 'end';
  if (reservedUsd === 'wait' || reservedTokens === 'wait') return 'wait';
  if (!hasWorkers) return { reservedUsd };
  if (budget.dollars === null) return { reservedUsd, sessionUsd: sessionCap, reservedTokens };
  const usual = sessionCap ?? Math.max(2 * ledger.dearestUsd, left / caps);
  return { reservedUsd, sessionUsd: Math.min(usual, reservedUsd ?? usual), reservedTokens };
}

/** The limits by which a trial keeps to its share. */
export function limitsWithin(
  { limits }: Outline,
  { reservedUsd, sessionUsd, reservedTokens }: Share,
): Outline['limits'] {
  if (sessionUsd === undefined) return { ...limits, maxCost: reservedUsd };
  return {
    ...limits,
    maxCost: sessionUsd,
    maxTotalCost: reservedUsd ?? undefined,
    maxUnpricedTokens: reservedTokens ?? limits.maxUnpricedTokens,
  };
}
