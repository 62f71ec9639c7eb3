// What a plan will cost and how long it will take, by earlier trials of its tests.
import { canRun, isSample, type Outline } from '../campaign/campaign.js';
import type { Estimate } from '../campaign/description-schema.js';
import { sumKnown } from '../claude/spending.js';
import { groupBy } from '../common/lists.js';
import { sum } from '../statistics/statistics.js';
import { type EarlierTrial, type EarlierTrials, trialsLike } from './earlier.js';

function meansOf(trials: EarlierTrial[]): { costUsd: number | null; seconds: number } | null {
  if (trials.length === 0) return null;
  const costs = trials.flatMap(({ costUsd }) => costUsd ?? []);
  return {
    costUsd: costs.length === 0 ? null : sum(costs) / costs.length,
    seconds: sum(trials.map(({ seconds }) => seconds)) / trials.length,
  };
}

export function estimateOf(outline: Outline, earlier: EarlierTrials): Estimate | null {
  const { tests, arms, repeats, concurrency, budget } = outline;
  const groups = [...groupBy(tests.filter(isSample), ({ name, dataset }) => dataset ?? name).values()];
  const used = new Set<EarlierTrial>();
  const cells = arms.flatMap((arm) =>
    groups
      .filter(([test]) => canRun(test, arm))
      .flatMap((members) => {
        const each = members.map(({ name }) => trialsLike(earlier, name, arm));
        for (const trial of each.flat()) used.add(trial);
        // An instance that was never tried counts as the average of its dataset.
        const average = meansOf(each.flat());
        return each.map((trials) => meansOf(trials) ?? average);
      }),
  );
  const known = cells.flatMap((cell) => cell ?? []);
  if (known.length === 0) return null;
  const perRepeat = sumKnown(known.map(({ costUsd }) => costUsd));
  const cost = perRepeat === null ? null : Number((perRepeat * repeats).toFixed(4));
  const times = known.map(({ seconds }) => seconds);
  const rounds = Math.ceil((known.length * repeats) / concurrency);
  const seconds = Math.round(Math.max((rounds * sum(times)) / times.length, ...times));
  return {
    total_cost_usd: cost,
    seconds,
    earlier_trials: used.size,
    trials_left_out: (cells.length - known.length) * repeats,
    cost_complete:
      known.length === cells.length && [...used].every((one) => one.isCostComplete && one.costUsd !== null),
    exceeds_budget: (cost ?? 0) > (budget.dollars ?? Infinity) || seconds > (budget.seconds ?? Infinity),
  };
}
