// How likely each commit is to be the first bad one, from trials whose pass rates are unknown on both sides of it.
import { type Count, sum } from '../statistics/statistics.js';

/** For each test, its trials on each commit, from the good end to the bad one. */
export type Evidence = Count[][];

/** Before any trial: the chance that the two ends do not differ. */
const NO_DROP = 0.1;

/** The pass rates that are considered, with how usual each is. Many tests pass or fail nearly always. */
const RATES = [0.002, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.998];
const USUAL_BEFORE = [0, 0, 0, 1, 1, 1, 1, 1, 2, 4, 5];
const USUAL_AFTER = [3, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0];
const USUAL_THROUGHOUT = [5, 1, 1, 1, 1, 1, 1, 1, 2, 4, 10];

/** The least drop that is looked for, as Cohen's h: from 100% to 80%, from 90% to 60%, from 50% to 20%. */
const LEAST_DROP = 0.6;

/** A trial counts for a little less than one. Otherwise the confidence would hold only on average over all rates. */
const TRUST = 0.85;

const angleOf = (rate: number): number => 2 * Math.asin(Math.sqrt(rate));

const normalized = (weights: number[]): number[] => {
  const total = sum(weights);
  return weights.map((weight) => weight / total);
};

const DROPS = (() => {
  const all = RATES.flatMap((high, before) =>
    RATES.map((low, after) => ({
      ...{ before, after, high, low },
      weight: angleOf(high) - angleOf(low) < LEAST_DROP ? 0 : (USUAL_BEFORE[before] ?? 0) * (USUAL_AFTER[after] ?? 0),
    })),
  ).filter(({ weight }) => weight > 0);
  const total = sum(all.map(({ weight }) => weight));
  return all.map((drop) => ({ ...drop, weight: drop.weight / total }));
})();

const THROUGHOUT = normalized(USUAL_THROUGHOUT);

/** The likelihood of some trials at each rate, divided by the greatest, whose logarithm is `scale`. */
interface Likelihoods {
  at: number[];
  scale: number;
}

function likelihoodsOf(passed: number, judged: number): Likelihoods {
  const logs = RATES.map((rate) => TRUST * (passed * Math.log(rate) + (judged - passed) * Math.log(1 - rate)));
  const scale = Math.max(...logs);
  return { at: logs.map((log) => Math.exp(log - scale)), scale };
}

/** One test, if its rate drops at one commit. */
interface Drop {
  /** How much better than a steady rate that explains its trials, as a logarithm. */
  support: number;
  /** The expected rates. */
  before: number;
  after: number;
}

function dropOf(earlier: Likelihoods, later: Likelihoods, steady: number): Drop {
  let [total, before, after] = [Number.MIN_VALUE, 0, 0];
  for (const drop of DROPS) {
    const weight = drop.weight * (earlier.at[drop.before] ?? 0) * (later.at[drop.after] ?? 0);
    total += weight;
    before += weight * drop.high;
    after += weight * drop.low;
  }
  return {
    support: Math.log(total) + earlier.scale + later.scale - steady,
    before: before / total,
    after: after / total,
  };
}

function explain(counts: Count[]): { drops: Drop[]; steadyRate: number } {
  const all = { passed: sum(counts.map(({ passed }) => passed)), judged: sum(counts.map(({ judged }) => judged)) };
  const { at, scale } = likelihoodsOf(all.passed, all.judged);
  const weights = at.map((likelihood, index) => likelihood * (THROUGHOUT[index] ?? 0));
  const steady = Math.log(sum(weights)) + scale;
  const drops: Drop[] = [];
  let [passed, judged] = [0, 0];
  for (const count of counts.slice(0, -1)) {
    [passed, judged] = [passed + count.passed, judged + count.judged];
    const same = count.judged === 0 ? drops.at(-1) : undefined;
    drops.push(
      same ?? dropOf(likelihoodsOf(passed, judged), likelihoodsOf(all.passed - passed, all.judged - judged), steady),
    );
  }
  return { drops, steadyRate: sum(normalized(weights).map((weight, index) => weight * (RATES[index] ?? 0))) };
}

export interface Posterior {
  /** By commit. The good end cannot be the first bad one, so its place holds the chance that there is none. */
  chances: number[];
  /** For each test, and each entry of `chances`: its expected pass rate before that commit, and from it on. */
  rates: { before: number; after: number }[][];
}

/** log(1 + eˣ), for any x. */
const softplus = (x: number): number => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));

/** One commit is to blame, and it may have harmed any of the tests. Each has rates of its own. */
export function posteriorOf(evidence: Evidence): Posterior {
  const tests = evidence.map(explain);
  const commits = (evidence[0]?.length ?? 1) - 1;
  // The odds that a test is among the harmed.
  const odds = 1 / tests.length;
  const terms = tests.map(({ drops }) => drops.map(({ support }) => softplus(support + Math.log(odds))));
  // Over all sets of harmed tests. Less 1 for the empty set, it is the commit's weight.
  const logs = Array.from({ length: commits }, (_, commit) => sum(terms.map((own) => own[commit] ?? 0)));
  const top = Math.max(0, ...logs);
  const none = (NO_DROP / (1 - NO_DROP)) * commits * ((1 + odds) ** tests.length - 1);
  const chances = normalized([none * Math.exp(-top), ...logs.map((log) => Math.exp(log - top) * -Math.expm1(-log))]);
  const rates = tests.map(({ drops, steadyRate }, test) => [
    { before: steadyRate, after: steadyRate },
    ...drops.map(({ before, after }, commit) => {
      const harmed = Math.expm1(-(terms[test]?.[commit] ?? 0)) / Math.expm1(-(logs[commit] ?? 0)) || 0;
      const mixed = (rate: number): number => harmed * rate + (1 - harmed) * steadyRate;
      return { before: mixed(before), after: mixed(after) };
    }),
  ]);
  return { chances, rates };
}
