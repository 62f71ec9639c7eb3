// Estimates and exact tests for counts of passes. Nothing here knows of campaigns.
import { hypergeometric, normalQuantile } from './distributions.js';

export interface Count {
  passed: number;
  judged: number;
}

/** The two sides of one test. */
export interface Stratum {
  baseline: Count;
  candidate: Count;
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The chance of a false difference. */
export const LEVEL = 0.05;

export const Z_95 = normalQuantile(0.975);

/** Wilson's score interval at 95%, for at least one judged trial. */
export function wilson({ passed, judged }: Count): [low: number, high: number] {
  const z = Z_95;
  const centre = passed + z ** 2 / 2;
  const reach = z * Math.sqrt((passed * (judged - passed)) / judged + z ** 2 / 4);
  const scale = judged + z ** 2;
  // Rounding would leave a rate of 0 or 1 just outside its own interval.
  return [passed === 0 ? 0 : (centre - reach) / scale, passed === judged ? 1 : (centre + reach) / scale];
}

/** pass^k: the chance that k of the judged trials, drawn without replacement, all passed. */
export function passAllK({ passed, judged }: Count, k: number): number {
  if (passed < k) return 0;
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= (passed - drawn) / (judged - drawn);
  return chance;
}

/** pass@k: the chance that at least one of such k passed. */
export const passAtK = ({ passed, judged }: Count, k: number): number =>
  k === 1 ? passed / judged : 1 - passAllK({ passed: judged - passed, judged }, k);

function convolve(left: Float64Array, right: Float64Array): Float64Array {
  const result = new Float64Array(left.length + right.length - 1);
  for (let i = 0; i < left.length; i++) {
    const chance = left[i] ?? 0;
    if (chance === 0) continue;
    for (let j = 0; j < right.length; j++) result[i + j] = (result[i + j] ?? 0) + chance * (right[j] ?? 0);
  }
  return result;
}

/** Outcomes that are equally likely come out of the logarithms a little apart, and must count alike. */
const TIE = 1 + 1e-7;

export interface ExactTest {
  /** Two-sided. */
  p: number;
  /** The candidate's passes beyond what equal sides would give it. Unlike pooled rates, its sign cannot mislead. */
  excess: number;
}

/** The exact test of the candidate's passes in all, given each stratum's margins. For one stratum it is Fisher's. */
export function exactTest(strata: Stratum[]): ExactTest {
  let chances: Float64Array = Float64Array.of(1);
  let [observed, excess] = [0, 0];
  for (const { baseline, candidate } of strata) {
    const [passed, judged] = [baseline.passed + candidate.passed, baseline.judged + candidate.judged];
    const least = Math.max(0, passed - baseline.judged);
    const most = Math.min(passed, candidate.judged);
    if (least === most) continue;
    chances = convolve(chances, hypergeometric(judged, passed, candidate.judged));
    observed += candidate.passed - least;
    excess += candidate.passed - (passed * candidate.judged) / judged;
  }
  const limit = (chances[observed] ?? 0) * TIE;
  const massUpTo = (most: number): number => chances.reduce((mass, chance) => mass + (chance <= most ? chance : 0), 0);
  // The later digits are noise, which must not decide on a p that is exactly at the level.
  return { p: Number((massUpTo(limit) / massUpTo(Infinity)).toPrecision(10)), excess };
}

/** Holm's adjusted p-values, in the order given. */
export function holm(ps: number[]): number[] {
  const adjusted = [...ps];
  const ranked = ps.map((p, index) => ({ p, index })).sort((a, b) => a.p - b.p);
  let highest = 0;
  for (const [rank, { p, index }] of ranked.entries()) {
    highest = Math.max(highest, Math.min(1, Number((p * (ps.length - rank)).toPrecision(10))));
    adjusted[index] = highest;
  }
  return adjusted;
}

export type Rates = [baseline: number, candidate: number];

export const POWER = 0.8;

/**
 * The trials per stratum and side at which the exact test has 80% power, by a normal approximation with a continuity
 * correction. The differences of the rates must not add up to zero.
 */
export function trialsForPower(rates: Rates[], level: number): number {
  const variance = (rate: number): number => rate * (1 - rate);
  const gap = Math.abs(sum(rates.map(([a, b]) => b - a)));
  const spreadIfEqual = Math.sqrt(sum(rates.map(([a, b]) => 2 * variance((a + b) / 2))));
  const spread = Math.sqrt(sum(rates.map(([a, b]) => variance(a) + variance(b))));
  const noise = normalQuantile(1 - level / 2) * spreadIfEqual + normalQuantile(POWER) * spread;
  // Solves gap - 1/n = noise/sqrt(n), where 1/n is the correction.
  return Math.ceil(((noise + Math.sqrt(noise ** 2 + 4 * gap)) / (2 * gap)) ** 2);
}
