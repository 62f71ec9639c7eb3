// The smallest difference in pass rates that one test of a comparison finds with 80% power.
import { NO_PAIRS, withPair } from './boundaries.js';
import { binomial, normalQuantile } from './distributions.js';
import { pairedTest } from './instances.js';
import { type Count, exactTest, POWER, sum } from './statistics.js';
import { boundaryFor, isFutile } from './stopping.js';

/** One p-value of a comparison, before any trial has run. */
export interface Design {
  /** The baseline's, in each test or instance that it covers. */
  rates: number[];
  repeats: number;
  /** They are instances, which get the paired test. */
  isDataset: boolean;
  stopsEarly?: boolean;
  /** What the p-value must reach. */
  level: number;
}

const MAX_EXACT_REPEATS = 300;
/** Of one arm. With so few the normal approximation is too coarse. */
const MAX_SIMULATED_TRIALS = 30;
const SIMULATIONS = 1000;
const POINTS = 100;

export const isExact = ({ rates, repeats, isDataset, stopsEarly }: Design): boolean =>
  !isDataset && !stopsEarly && rates.length === 1 && repeats <= MAX_EXACT_REPEATS;

/** Whether all passes against none would be significant. That outcome and its mirror image are two of `orders`. */
export function canDiffer({ rates, repeats, isDataset, stopsEarly, level }: Design): boolean {
  if (stopsEarly) {
    const [boundary, count] = [boundaryFor(rates.length, repeats), rates.length * repeats];
    return boundary.chanceOf(boundary.lead({ ...NO_PAIRS, count, wins: count })) <= level;
  }
  let orders = 2;
  if (!isDataset) for (let k = 2; k <= repeats; k += 1) orders *= 4 - 2 / k;
  return 2 / orders ** rates.length <= level * (1 + 1e-9);
}

/** The power of Fisher's test, for one test's fall from a rate to a lower one. */
function exactPower({ rates: [rate = 0], repeats: judged, level }: Design): (drop: number) => number {
  const isWorse = (baseline: number, candidate: number): boolean =>
    exactTest([{ baseline: { passed: baseline, judged }, candidate: { passed: candidate, judged } }]).p <= level;
  // By the baseline's passes: the candidate is worse with fewer than so many.
  let bound = 0;
  const bounds = Array.from({ length: judged + 1 }, (_, passed) => {
    while (bound < passed && isWorse(passed, bound)) bound += 1;
    return bound;
  });
  const baseline = [...binomial(judged, rate)];
  return (drop) => {
    const fewerThan = [0];
    for (const chance of binomial(judged, Math.max(0, rate - drop))) fewerThan.push((fewerThan.at(-1) ?? 0) + chance);
    return sum(baseline.map((chance, passed) => chance * (fewerThan[bounds[passed] ?? 0] ?? 0)));
  };
}

/** Draws whether a trial passes. Every drop gets the same random numbers, so a plan always has one answer. */
function seededTrials(): (rate: number) => boolean {
  let seed = 20_260_101;
  return (rate) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647 < rate;
  };
}

/** It follows one question of a campaign that stops early, which is given up when it is futile. */
function stoppingPower({ rates, repeats, level }: Design, drop: number): number {
  const [passes, boundary] = [seededTrials(), boundaryFor(rates.length, repeats)];
  function isFound(): boolean {
    let pairs = NO_PAIRS;
    for (let left = repeats - 1; left >= 0; left -= 1) {
      for (const rate of rates) pairs = withPair(pairs, passes(rate), passes(rate - drop));
      if (-boundary.lead(pairs) * boundary.weight(pairs.count) >= boundary.criticalScore(level)) return true;
      if (isFutile(boundary, pairs, left * rates.length, level)) break;
    }
    return false;
  }
  return Array.from({ length: SIMULATIONS }, isFound).filter(Boolean).length / SIMULATIONS;
}

function simulatedPower({ rates, repeats, isDataset, level }: Design, drop: number): number {
  const passes = seededTrials();
  const draw = (rate: number): Count => {
    let passed = 0;
    for (let trial = 0; trial < repeats; trial += 1) passed += Number(passes(rate));
    return { passed, judged: repeats };
  };
  let found = 0;
  for (let run = 0; run < SIMULATIONS; run += 1) {
    const strata = rates.map((rate) => ({ baseline: draw(rate), candidate: draw(rate - drop) }));
    const { p, excess } = isDataset ? pairedTest(strata) : exactTest(strata);
    if (p <= level && excess < 0) found += 1;
  }
  return found / SIMULATIONS;
}

/** By a normal approximation with a continuity correction. */
function approximateTest({ rates, repeats, isDataset, level }: Design): (drop: number) => boolean {
  const [forLevel, forPower] = [normalQuantile(1 - level / 2), normalQuantile(POWER)];
  return (drop) => {
    const gaps = rates.map((rate) => Math.min(rate, drop));
    const varianceAt = (rate: number): number => (rate * (1 - rate)) / repeats;
    const variance = sum(rates.map((rate) => varianceAt(rate) + varianceAt(Math.max(0, rate - drop))));
    // Each test takes its variance from the outcome, so a real difference adds to it.
    const assumed = variance + sum(gaps.map((gap) => gap ** 2)) / (isDataset ? 1 : 2 * repeats - 1);
    return sum(gaps) - 1 / repeats >= forLevel * Math.sqrt(assumed) + forPower * Math.sqrt(variance);
  };
}

/** Whether a drop is found often enough, by the best method that is cheap. */
function finderFor(design: Design): (drop: number) => boolean {
  if (design.stopsEarly) return (drop) => stoppingPower(design, drop) >= POWER;
  if (isExact(design)) {
    const power = exactPower(design);
    return (drop) => power(drop) >= POWER;
  }
  const isSmall = design.rates.length * design.repeats <= MAX_SIMULATED_TRIALS;
  return isSmall ? (drop) => simulatedPower(design, drop) >= POWER : approximateTest(design);
}

/** In whole points, by which every rate falls, though not below 0. Null if not even a fall to 0 would be found. */
export function smallestDrop(design: Design): number | null {
  if (!canDiffer(design)) return null;
  const isFound = finderFor(design);
  if (!isFound(1)) return null;
  let [missed, found] = [0, POINTS];
  while (found - missed > 1) {
    const middle = Math.floor((missed + found) / 2);
    if (isFound(middle / POINTS)) found = middle;
    else missed = middle;
  }
  return found / POINTS;
}

export const smallestGain = (design: Design): number | null =>
  smallestDrop({ ...design, rates: design.rates.map((rate) => 1 - rate) });
