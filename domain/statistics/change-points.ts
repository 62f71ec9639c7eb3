// Where a rate changes in a sequence of samples. Each test allows for having looked at every place.
import { hypergeometric } from './distributions.js';
import { type Count, exactTest, type Stratum } from './statistics.js';

/** The counts of one time by stratum, such as a dataset's instance. It has at least one judged trial. */
export type Sample = Map<string, Count>;

/** Each place is the index of the first sample after the change. */
export interface ChangePoint {
  at: number;
  /** The first and the last place that fit the counts nearly as well. */
  earliest: number;
  latest: number;
  isDrop: boolean;
  p: number;
}

/** Scores within this of the best make a 95% confidence set for the place (Siegmund's bound). */
const MARGIN = -2 * Math.log(1 - Math.sqrt(0.95));
const NEGLIGIBLE = 1e-14;
const NONE: Count = { passed: 0, judged: 0 };

const plus = (a: Count, b: Count, sign = 1): Count => ({
  passed: a.passed + sign * b.passed,
  judged: a.judged + sign * b.judged,
});

export const pooled = (samples: Sample[]): Count =>
  samples.flatMap((sample) => [...sample.values()]).reduce((total, count) => plus(total, count), NONE);

function addTo(totals: Sample, sample: Sample): Sample {
  for (const [key, count] of sample) totals.set(key, plus(totals.get(key) ?? NONE, count));
  return totals;
}

const split = (before: Sample, all: Sample): Stratum[] =>
  [...before].map(([key, baseline]) => ({ baseline, candidate: plus(all.get(key) ?? NONE, baseline, -1) }));

const logLikelihood = ({ passed, judged }: Count): number =>
  passed === 0 || passed === judged
    ? 0
    : passed * Math.log(passed / judged) + (judged - passed) * Math.log(1 - passed / judged);

/** Twice the logarithm of the likelihood ratio of two rates against one. */
const ratioScore = (before: Count, all: Count): number =>
  2 * (logLikelihood(before) + logLikelihood(plus(all, before, -1)) - logLikelihood(all));

/** The Cochran-Mantel-Haenszel statistic, which is on the same scale. */
function stratifiedScore(strata: Stratum[]): number {
  let [excess, variance] = [0, 0];
  for (const { baseline, candidate } of strata) {
    const { passed, judged } = plus(baseline, candidate);
    if (judged < 2) continue;
    excess += candidate.passed - (passed * candidate.judged) / judged;
    variance += (baseline.judged * candidate.judged * passed * (judged - passed)) / (judged ** 2 * (judged - 1));
  }
  return variance === 0 ? 0 : excess ** 2 / variance;
}

/**
 * The exact chance that some place scores this high if the same passes fall on the trials at random. It stops counting
 * above `level`.
 */
function chanceOfScore(samples: Sample[], score: number, level: number): number {
  const all = pooled(samples);
  // By the passes so far: the chance of getting there without such a score.
  let open = new Map([[0, 1]]);
  let [seen, reached] = [0, 0];
  for (const sample of samples.slice(0, -1)) {
    const [{ judged }, left] = [pooled([sample]), all.judged - seen];
    const next = new Map<number, number>();
    for (const [passed, chance] of open) {
      const least = passed + Math.max(0, judged - (left - (all.passed - passed)));
      hypergeometric(left, all.passed - passed, judged).forEach((step, more) => {
        next.set(least + more, (next.get(least + more) ?? 0) + chance * step);
      });
    }
    seen += judged;
    for (const [passed, chance] of next) {
      if (chance > NEGLIGIBLE && ratioScore({ passed, judged: seen }, all) < score - 1e-9) continue;
      reached += chance;
      next.delete(passed);
    }
    if (reached > level) break;
    open = next;
  }
  return reached;
}

/** For a change after each sample but the last. */
function scoresOf(samples: Sample[]): number[] {
  const all = samples.reduce(addTo, new Map());
  const [before, total]: [Sample, Count] = [new Map(), pooled([all])];
  return samples.slice(0, -1).map((sample) => {
    addTo(before, sample);
    return all.size === 1 ? ratioScore(pooled([before]), total) : stratifiedScore(split(before, all));
  });
}

type Found = Omit<ChangePoint, 'earliest' | 'latest'>;

/** The likeliest change, if it is significant. */
function strongest(samples: Sample[], level: number): Found | null {
  const scores = scoresOf(samples);
  const best = Math.max(0, ...scores);
  if (best < 1) return null;
  const [at, all] = [scores.indexOf(best) + 1, samples.reduce(addTo, new Map())];
  const test = exactTest(split(samples.slice(0, at).reduce(addTo, new Map()), all));
  // With strata there are too many orders to count, so Bonferroni's bound stands in.
  const p = all.size === 1 ? chanceOfScore(samples, best, level) : test.p * scores.length;
  return p > level ? null : { at, isDrop: test.excess < 0, p };
}

/** Binary segmentation: each side of a change is searched again. */
function search(samples: Sample[], level: number, from: number, to: number): Found[] {
  const found = strongest(samples.slice(from, to), level);
  if (found === null) return [];
  const at = from + found.at;
  return [...search(samples, level, from, at), { ...found, at }, ...search(samples, level, at, to)];
}

/** In order. At one rate throughout, the chance of finding any is at most `level`. */
export const changePoints = (samples: Sample[], level: number): ChangePoint[] =>
  search(samples, level, 0, samples.length).map((found, index, all) => {
    // Its neighbours would blur its place.
    const from = all[index - 1]?.at ?? 0;
    const scores = scoresOf(samples.slice(from, all[index + 1]?.at));
    const fits = (score: number): boolean => score >= (scores[found.at - from - 1] ?? 0) - MARGIN;
    return { ...found, earliest: from + scores.findIndex(fits) + 1, latest: from + scores.findLastIndex(fits) + 1 };
  });
