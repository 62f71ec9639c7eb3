// Whether a candidate is better or worse than its baseline, or how many repeats or instances it would take to tell.

import { groupBy } from '../common/lists.js';
import { stratumOf } from '../statistics/boundaries.js';
import { gainOf, pairedTest, sizeForPower } from '../statistics/instances.js';
import { type Count, exactTest, holm, LEVEL, type Stratum, sum } from '../statistics/statistics.js';
import { type Course, follow, type Look, type Result } from '../statistics/stopping.js';
import { detailOf, type Figures } from './comparison-text.js';
import { countOf } from './datasets.js';
import { ASSUMED_GAP, isJudged, observedRates, repeatsNeeded, totalOf } from './repeats-needed.js';
import type { Cell, Comparison, Difference } from './summary.js';

export interface Side {
  name: string;
  cells: (Pick<Cell, 'test' | 'passed' | 'failed' | 'flagged'> & { dataset?: string })[];
  /** For a test, its results repeat by repeat. Only a comparison of an arm that may have stopped early reads them. */
  rounds?: { most: number; stopsEarly: boolean; resultsOf(test: string): Result[] };
}

type SharedTest = Stratum & { test: string; dataset?: string };

/** One p-value of the family, over one test or over all that two sides share. */
interface Question {
  strata: Stratum[];
  p: number;
  excess: number;
  /** The strata are a dataset's instances. */
  isDataset?: boolean;
}

function sharedTests(baseline: Side, candidate: Side): SharedTest[] {
  const counted = (cell: Side['cells'][number]): Count =>
    countOf(cell.dataset === undefined ? { ...cell, flagged: 0 } : cell);
  const others = new Map(candidate.cells.map((cell) => [cell.test, cell]));
  return baseline.cells.flatMap((cell) => {
    const other = others.get(cell.test);
    const { test, dataset } = cell;
    return other ? [{ test, dataset, baseline: counted(cell), candidate: counted(other) }] : [];
  });
}

function ask(shared: SharedTest[]): Question {
  const isDataset = shared.length > 0 && shared.every(({ dataset }) => dataset !== undefined);
  if (!isDataset) return { strata: shared, ...exactTest(shared) };
  // An instance that two datasets have is still one.
  const strata = [...groupBy(shared, ({ test, dataset = '' }) => test.slice(dataset.length)).values()]
    .map((same) => ({
      baseline: totalOf(same.map((one) => one.baseline)),
      candidate: totalOf(same.map((one) => one.candidate)),
    }))
    .filter(isJudged);
  return { strata, ...pairedTest(strata), isDataset };
}

const meanGain = (instances: Stratum[]): number => Math.abs(sum(instances.map(gainOf))) / instances.length;

/** `level` is null once the question is settled. */
function instanceFigures(strata: Stratum[], level: number | null): Pick<Difference, 'repeats_needed' | 'instances'> {
  const gains = strata.map(gainOf);
  const gap = observedRates(strata) ? meanGain(strata) : ASSUMED_GAP;
  const size = level === null || strata.length === 0 ? null : sizeForPower(strata, gap, level);
  return {
    repeats_needed: size?.repeats ?? null,
    instances: {
      paired: strata.length,
      better: gains.filter((gain) => gain > 0).length,
      worse: gains.filter((gain) => gain < 0).length,
      needed: size?.instances ?? null,
    },
  };
}

function differenceOf({ strata, p, excess, isDataset }: Question, adjustedP: number, nextLevel: number): Difference {
  const isSettled = adjustedP <= LEVEL;
  const direction = excess > 0 ? 'better' : 'worse';
  return {
    verdict: isSettled ? direction : 'too_few_trials',
    baseline: totalOf(strata.map(({ baseline }) => baseline)),
    candidate: totalOf(strata.map(({ candidate }) => candidate)),
    p,
    adjusted_p: adjustedP,
    ...(isDataset
      ? instanceFigures(strata, isSettled ? null : nextLevel)
      : { repeats_needed: isSettled ? null : repeatsNeeded(strata, nextLevel) }),
  };
}

type Pair = { baseline: Side; candidate: Side };

interface Asked extends Pair {
  overall: Question;
  tests: (Question & { test: string })[];
  stop_early?: Comparison['stop_early'];
}

function askOnce({ baseline, candidate }: Pair): Asked {
  const shared = sharedTests(baseline, candidate);
  const each = [...groupBy(shared, ({ test, dataset }) => dataset ?? test)].map(([test, strata]) => ({
    test,
    ...ask(strata),
  }));
  const [only] = each.length === 1 ? each : [];
  return { baseline, candidate, overall: only ?? ask(shared), tests: only ? [] : each };
}

/** Counts that were stopped for their size would mislead a test that looks once. */
function askByRound(pairs: Pair[]): Asked[] {
  const most = Math.min(
    ...pairs.flatMap((pair) => [pair.baseline, pair.candidate]).map((side) => side.rounds?.most ?? 0),
  );
  const names = pairs.map(({ baseline, candidate }) => sharedTests(baseline, candidate).map(({ test }) => test));
  const rounds = pairs.map(({ baseline, candidate }, index) =>
    (names[index] ?? []).map((test) => ({
      baseline: baseline.rounds?.resultsOf(test) ?? [],
      candidate: candidate.rounds?.resultsOf(test) ?? [],
    })),
  );
  const courses = follow(rounds, most);
  return pairs.map((pair, index) => {
    const { overall, tests, rounds: looked, end } = courses[index] as Course;
    const questionOf = ({ p, peak }: Look, looks: Look[]): Question => ({
      strata: looks.map((look) => stratumOf(look.pairs)),
      p,
      excess: peak,
    });
    const each = tests.map((look, at) => ({ test: names[index]?.[at] ?? '', ...questionOf(look, [look]) }));
    const stop_early = { rounds: looked, most_rounds: most, end };
    return { ...pair, overall: questionOf(overall, tests), tests: each.length === 1 ? [] : each, stop_early };
  });
}

/** All p-values of one call are corrected together, so pass it every pair that will be read together. */
export function compareAll(pairs: Pair[]): Comparison[] {
  const stopsEarly = pairs.some(
    ({ baseline, candidate }) => baseline.rounds?.stopsEarly || candidate.rounds?.stopsEarly,
  );
  const asked = stopsEarly ? askByRound(pairs) : pairs.map(askOnce);
  const family = asked.flatMap(({ overall, tests }) => [overall, ...tests]);
  const adjusted = holm(family.map(({ p }) => p));
  const adjustedOf = new Map(family.map((question, index) => [question, adjusted[index]]));
  // What Holm's procedure asks of whichever open question is settled next.
  const nextLevel = LEVEL / Math.max(1, adjusted.filter((p) => p > LEVEL).length);
  const answer = (question: Question): Difference => differenceOf(question, adjustedOf.get(question) ?? 1, nextLevel);
  return asked.map(({ baseline, candidate, overall, tests, stop_early }) => {
    const difference = answer(overall);
    const figures: Figures = {
      ...difference,
      baseline: { name: baseline.name, ...difference.baseline },
      candidate: { name: candidate.name, ...difference.candidate },
      tests: tests.map((question) => ({ test: question.test, ...answer(question) })),
      ...(stop_early && { stop_early }),
    };
    return { ...figures, detail: detailOf(figures, overall.strata) };
  });
}

export const isRegression = (comparison: Comparison): boolean =>
  [comparison, ...comparison.tests].some(({ verdict }) => verdict === 'worse');

/** Whether some test was judged on both sides. */
export const wasCompared = (comparison: Comparison): boolean =>
  (comparison.tests.length > 0 ? comparison.tests : [comparison]).some(isJudged);

/** A cell without a judged trial has shown nothing, so it is below any rate above 0. */
export const belowRate = (cells: Cell[], rate: number): Cell[] => cells.filter((cell) => (cell.rate ?? 0) < rate);
