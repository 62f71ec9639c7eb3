// How many repeats a comparison that is still open would take.
import { type Count, type Rates, type Stratum, sum, trialsForPower } from '../statistics/statistics.js';

export const ASSUMED_GAP = 0.1;

export const totalOf = (counts: Count[]): Count => ({
  passed: sum(counts.map(({ passed }) => passed)),
  judged: sum(counts.map(({ judged }) => judged)),
});

export const rateOf = ({ passed, judged }: Count): number => passed / judged;

export const isJudged = ({ baseline, candidate }: Stratum): boolean => baseline.judged > 0 && candidate.judged > 0;

/** Null if they show no difference to plan for. */
export function observedRates(strata: Stratum[]): Rates[] | null {
  const rates = strata.filter(isJudged).map(({ baseline, candidate }): Rates => [rateOf(baseline), rateOf(candidate)]);
  return Math.abs(sum(rates.map(([a, b]) => b - a))) < 1e-9 ? null : rates;
}

function assumedRates({ baseline, candidate }: Stratum): Rates {
  const both = totalOf([baseline, candidate]);
  // A difference is hardest to see around one half.
  const middle = both.judged === 0 ? 0.5 : rateOf(both);
  const low = Math.min(Math.max(middle - ASSUMED_GAP / 2, 0), 1 - ASSUMED_GAP);
  return [low + ASSUMED_GAP, low];
}

export function repeatsNeeded(strata: Stratum[], level: number): number | null {
  if (!strata.some(isJudged)) return null;
  const made = strata.reduce((most, { baseline, candidate }) => Math.max(most, baseline.judged, candidate.judged), 0);
  return Math.max(made + 1, trialsForPower(observedRates(strata) ?? strata.map(assumedRates), level));
}
