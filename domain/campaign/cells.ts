// The figures of each test on each arm, from the attempts that were kept.

import { sumKnown } from '../claude/spending.js';
import { groupBy } from '../common/lists.js';
import { unpricedTokensOf } from '../concorde/workers.js';
import { FLAGGED } from '../kinds/case.js';
import { type Count, passAllK, passAtK, sum, wilson } from '../statistics/statistics.js';
import type { Attempt } from './attempt.js';
import { type Outline, pairsOf } from './campaign.js';
import type { Cell } from './summary.js';

type Pair = Pick<Cell, 'test' | 'arm'>;

const KS = [1, 2, 3, 5, 10];

// A name may hold any character, so no separator is safe.
export const cellKey = ({ test, arm }: Pair): string => JSON.stringify([test, arm]);

const meanOf = (values: number[]): number | null => (values.length === 0 ? null : sum(values) / values.length);

const byK = (count: Count, estimate: (count: Count, k: number) => number): Record<string, number> =>
  Object.fromEntries(KS.filter((k) => k <= count.judged).map((k) => [k, estimate(count, k)]));

/** Of its sessions and its workers: all that is known. */
export const totalCostOf = ({ costUsd, workersCostUsd }: Attempt): number | null => sumKnown([costUsd, workersCostUsd]);

/** A trial that has a cost and launched no worker counts with $0, so that the means add up. */
function meanWorkersCost(judged: Attempt[]): number | null {
  const costs = judged.filter((trial) => totalCostOf(trial) !== null).map(({ workersCostUsd }) => workersCostUsd);
  return sumKnown(costs) === null ? null : meanOf(costs.map((cost) => cost ?? 0));
}

export const costAndTimeOf = (judged: Attempt[]): Pick<Cell, 'mean_total_cost_usd' | 'mean_seconds'> => ({
  mean_total_cost_usd: meanOf(judged.flatMap((trial) => totalCostOf(trial) ?? [])),
  mean_seconds: meanOf(judged.map(({ startedAt, endedAt }) => (endedAt - startedAt) / 1000)),
});

function cellOf({ test, arm }: Pair, repeats: number, attempts: Attempt[]): Cell {
  const results = new Map<number, Attempt>();
  for (const attempt of attempts) {
    if (attempt.attempt >= (results.get(attempt.trial)?.attempt ?? 0)) results.set(attempt.trial, attempt);
  }
  const judged = [...results.values()].filter(({ status }) => status !== 'unjudged');
  const count = { passed: judged.filter(({ status }) => status === 'passed').length, judged: judged.length };
  const wasRetried = ({ status, trial, attempt }: Attempt): boolean =>
    status === 'unjudged' && attempt !== results.get(trial)?.attempt;
  const flagged = [...results.values()].filter(({ cause }) => cause === FLAGGED).length;
  return {
    test,
    arm,
    passed: count.passed,
    failed: count.judged - count.passed,
    unjudged: results.size - count.judged,
    pending: Math.max(0, repeats - results.size),
    retried: attempts.filter(wasRetried).length,
    ...(flagged > 0 && { flagged }),
    rate: count.judged === 0 ? null : count.passed / count.judged,
    interval: count.judged === 0 ? null : wilson(count),
    pass_at_k: byK(count, passAtK),
    pass_all_k: byK(count, passAllK),
    cost_usd: sumKnown(attempts.map(({ costUsd }) => costUsd)),
    workers_cost_usd: sumKnown(attempts.map(({ workersCostUsd }) => workersCostUsd)),
    total_cost_usd: sumKnown(attempts.map(totalCostOf)),
    unpriced_tokens: unpricedTokensOf(attempts.flatMap(({ workers }) => workers ?? [])),
    mean_cost_usd: meanOf(judged.flatMap(({ costUsd }) => costUsd ?? [])),
    mean_workers_cost_usd: meanWorkersCost(judged),
    ...costAndTimeOf(judged),
  };
}

/** One cell for each pair, in their order. The attempts may come in any order. */
export function cellsOf(pairs: Pair[], repeats: number, attempts: Attempt[]): Cell[] {
  const groups = new Map<string, Attempt[]>(pairs.map((pair) => [cellKey(pair), []]));
  for (const attempt of attempts) groups.get(cellKey(attempt))?.push(attempt);
  return pairs.map((pair) => cellOf(pair, repeats, groups.get(cellKey(pair)) ?? []));
}

/** A bisection has a cell for each pair that it has tried, with as many repeats as it chose. */
export function cellsOfPlan(outline: Outline, attempts: Attempt[]): Cell[] {
  if (!outline.bisection) return cellsOf(pairsOf(outline), outline.repeats, attempts);
  const byCell = groupBy(attempts, cellKey);
  return [...groupBy(pairsOf(outline), cellKey)].map(([key, same]) =>
    cellOf(same[0], same.length, byCell.get(key) ?? []),
  );
}
