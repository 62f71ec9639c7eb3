// Estimates and tests whose unit is the instance. Repeats of one instance are alike, so they are no independent trials.
import { normalQuantile } from './distributions.js';
import { type Count, POWER, type Stratum, sum, wilson, Z_95 } from './statistics.js';

const mean = (values: number[]): number => sum(values) / values.length;

/** An instance without a judged trial has 0. */
const rateOf = ({ passed, judged }: Count): number => (judged === 0 ? 0 : passed / judged);

/** Each instance adds the share of its trials that passed. */
export const resolvedAmong = (instances: Count[]): number => Number(sum(instances.map(rateOf)).toFixed(9));

/**
 * Wilson's interval of the mean rate, at the number of independent trials that would vary as much. With one trial an
 * instance, that is the number of instances.
 */
export function intervalOverInstances(instances: Count[]): [low: number, high: number] {
  const { length } = instances;
  const rate = resolvedAmong(instances) / length;
  const [variance, greatest] = [mean(instances.map((one) => (rateOf(one) - rate) ** 2)), rate * (1 - rate)];
  // A few instances may agree by chance, so z² more are assumed that vary as much as any can.
  const share = greatest === 0 ? 1 : (length * (variance / greatest) + Z_95 ** 2) / (length + Z_95 ** 2);
  const effective = Math.min(length / share, sum(instances.map(({ judged }) => Math.max(1, judged))));
  return wilson({ passed: rate * effective, judged: effective });
}

export const gainOf = ({ baseline, candidate }: Stratum): number => rateOf(candidate) - rateOf(baseline);

/** Differences are counted in sixtieths, which is exact for up to six repeats. Rounding keeps the test valid. */
const STEPS = 60;

/**
 * The exact two-sided test that each instance's difference might as well have had the other sign. With one trial an
 * instance it is McNemar's.
 */
export function pairedTest(instances: Stratum[]): { p: number; excess: number } {
  const gains = instances.map(gainOf).map((gain) => Math.sign(gain) * Math.ceil(Math.abs(gain) * STEPS - 1e-9));
  const sizes = gains.map(Math.abs).filter((size) => size > 0);
  const lesser = (sum(sizes) - Math.abs(sum(gains))) / 2;
  // The chance of each sum of the gains in one direction, up to the lesser of the two that were seen.
  const chances = new Float64Array(lesser + 1).fill(1, 0, 1);
  for (const size of sizes)
    for (let total = lesser; total >= 0; total--)
      chances[total] = ((chances[total] ?? 0) + (total < size ? 0 : (chances[total - size] ?? 0))) / 2;
  const tail = chances.reduce((mass, chance) => mass + chance);
  return { p: Math.min(1, Number((2 * tail).toPrecision(10))), excess: sum(gains) / STEPS };
}

/** An unbiased estimate of how much an instance's trials vary. Null without a repeat. */
const varianceWithin = (count: Count): number | null =>
  count.judged < 2 ? null : (rateOf(count) * (1 - rateOf(count)) * count.judged) / (count.judged - 1);

const MAX_REPEATS = 100;

export interface SampleSize {
  /** At the present number of repeats. */
  instances: number;
  /** Of the present instances. Null if no number would do, or if that is unknown for want of a repeat. */
  repeats: number | null;
}

/** What would give the paired test 80% power for a mean difference of `gap`, by a normal approximation. */
export function sizeForPower(instances: Stratum[], gap: number, level: number): SampleSize {
  const [forLevel, forPower] = [normalQuantile(1 - level / 2), normalQuantile(POWER)];
  const instancesFor = (meanSquare: number, repeats: number): number => {
    // No differences with that mean could have a lesser square.
    const square = Math.max(meanSquare, gap ** 2, gap / repeats);
    const noise = forLevel * Math.sqrt(square) + forPower * Math.sqrt(square - gap ** 2);
    const approximate = ((noise + Math.sqrt(noise ** 2 + (4 * gap) / repeats)) / (2 * gap)) ** 2;
    return Math.ceil(Math.max(approximate, Math.log2(2 / level)));
  };
  const sides = instances.flatMap(({ baseline, candidate }) => [baseline, candidate]);
  const made = sides.reduce((most, { judged }) => Math.max(most, judged), 1);
  const meanSquare = mean(instances.map((one) => gainOf(one) ** 2));
  const variances = sides.flatMap((side) => varianceWithin(side) ?? []);
  // Repeats shrink only this part of the noise. The rest lies between the instances.
  const within = 2 * mean(variances);
  const more = variances.length === 0 ? [] : Array.from({ length: MAX_REPEATS }, (_, index) => made + index + 1);
  const isEnough = (repeats: number): boolean =>
    instancesFor(meanSquare - within / made + within / repeats, repeats) <= instances.length;
  return {
    instances: Math.max(instances.length + 1, instancesFor(meanSquare, made)),
    repeats: more.find(isEnough) ?? null,
  };
}
