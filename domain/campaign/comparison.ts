// Whether a candidate is better or worse than its baseline, or how many repeats or instances it would take to tell.
import { groupBy } from '../common/lists.js';
import { gainOf, pairedTest, sizeForPower } from '../statistics/instances.js';
import {
  type Count,
  exactTest,
  holm,
  type Rates,
  type Stratum,
  sum,
  trialsForPower,
} from '../statistics/statistics.js';
import { countOf } from './datasets.js';
import type { Cell, Comparison, Difference } from './summary.js';

export interface Side {
  name: string;
  cells: (Pick<Cell, 'test' | 'passed' | 'failed' | 'flagged'> & { dataset?: string })[];
}

const LEVEL = 0.05;
const ASSUMED_GAP = 0.1;
const MAX_NAMED = 3;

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

const totalOf = (counts: Count[]): Count => ({
  passed: sum(counts.map(({ passed }) => passed)),
  judged: sum(counts.map(({ judged }) => judged)),
});

const rateOf = ({ passed, judged }: Count): number => passed / judged;

const isJudged = ({ baseline, candidate }: Stratum): boolean => baseline.judged > 0 && candidate.judged > 0;

/** Null if they show no difference to plan for. */
function observedRates(strata: Stratum[]): Rates[] | null {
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

function repeatsNeeded(strata: Stratum[], level: number): number | null {
  if (!strata.some(isJudged)) return null;
  const made = strata.reduce((most, { baseline, candidate }) => Math.max(most, baseline.judged, candidate.judged), 0);
  return Math.max(made + 1, trialsForPower(observedRates(strata) ?? strata.map(assumedRates), level));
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

type Instances = NonNullable<Difference['instances']>;

type Figures = Omit<Comparison, 'detail'>;

function overallClause({ verdict, baseline, candidate, tests }: Figures): string {
  const counts = `${candidate.passed} of ${candidate.judged} passed, against ${baseline.passed} of ${baseline.judged}`;
  const scope = tests.length > 0 ? ` over ${tests.length} tests` : '';
  if (verdict === 'too_few_trials') {
    return `Too few trials to tell ${candidate.name} from ${baseline.name}${scope}: ${counts}`;
  }
  const doTotalsAgree = Math.sign(rateOf(candidate) - rateOf(baseline)) === (verdict === 'better' ? 1 : -1);
  const caveat = doTotalsAgree ? '' : ' (these totals mislead, as the sides were not judged on the same mix of tests)';
  return `${candidate.name} is ${verdict} than ${baseline.name}${scope}: ${counts}${caveat}`;
}

function testsClause({ candidate, tests }: Figures): string | null {
  const findings = (['worse', 'better'] as const).flatMap((verdict) => {
    const names = tests.filter((each) => each.verdict === verdict).map(({ test }) => test);
    const rest = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
    return names.length === 0 ? [] : [`${verdict} in ${names.slice(0, MAX_NAMED).join(', ')}${rest}`];
  });
  if (findings.length === 0) return null;
  const lead = findings.length > 1 ? 'The tests point in opposite directions:' : 'Test by test,';
  return `${lead} ${candidate.name} is ${findings.join(', but ')}`;
}

function repeatsClause(repeats: number, strata: Stratum[]): string {
  const amount = `about ${repeats} repeats per test and arm`;
  if (observedRates(strata)) return `${amount} would probably settle it`;
  return `no overall difference was seen, and ${amount} would probably show an assumed difference of ${ASSUMED_GAP * 100} points`;
}

/** For the same number of trials, further instances never tell less than repeats, so they come first. */
function instancesAdvice({ instances, repeats_needed: repeats }: Difference, isEven: boolean): string {
  const aim = isEven ? `show an assumed difference of ${ASSUMED_GAP * 100} points` : 'settle it';
  const other =
    repeats === null ? 'Add instances rather than repeats' : `So would about ${repeats} repeats of the present ones`;
  return `About ${instances?.needed} instances would probably ${aim}. ${other}.`;
}

function datasetDetail(figures: Figures, { paired, better, worse }: Instances, strata: Stratum[]): string {
  const { verdict, baseline, candidate } = figures;
  const counts = `of ${paired} instance${paired === 1 ? '' : 's'} judged on both sides, it did better on ${better} and worse on ${worse}`;
  return verdict === 'too_few_trials'
    ? `Too few instances to tell ${candidate.name} from ${baseline.name}: ${counts}. ${instancesAdvice(figures, observedRates(strata) === null)}`
    : `${candidate.name} is ${verdict} than ${baseline.name}: ${counts}.`;
}

function detailOf(figures: Figures, strata: Stratum[]): string {
  const { baseline, candidate, repeats_needed, instances } = figures;
  if (strata.length === 0 && !instances) return `${candidate.name} and ${baseline.name} have no test in common.`;
  if (!strata.some(isJudged))
    return `${candidate.name} cannot be compared with ${baseline.name}: no test was judged on both sides.`;
  if (instances)
    return [datasetDetail(figures, instances, strata), testsClause(figures)?.concat('.')].filter(Boolean).join(' ');
  const clauses = [testsClause(figures), repeats_needed === null ? null : repeatsClause(repeats_needed, strata)];
  const more = clauses.filter((clause) => clause !== null).join('; ');
  const datasets = figures.tests.flatMap(({ test, instances }) =>
    instances?.needed ? ` To tell them apart in ${test} would take about ${instances.needed} instances.` : [],
  );
  return `${overallClause(figures)}.${more && ` ${more.charAt(0).toUpperCase()}${more.slice(1)}.`}${datasets.join('')}`;
}

/** All p-values of one call are corrected together, so pass it every pair that will be read together. */
export function compareAll(pairs: { baseline: Side; candidate: Side }[]): Comparison[] {
  const asked = pairs.map(({ baseline, candidate }) => {
    const shared = sharedTests(baseline, candidate);
    const each = [...groupBy(shared, ({ test, dataset }) => dataset ?? test)].map(([test, strata]) => ({
      test,
      ...ask(strata),
    }));
    const [only] = each.length === 1 ? each : [];
    return { baseline, candidate, overall: only ?? ask(shared), tests: only ? [] : each };
  });
  const family = asked.flatMap(({ overall, tests }) => [overall, ...tests]);
  const adjusted = holm(family.map(({ p }) => p));
  const adjustedOf = new Map(family.map((question, index) => [question, adjusted[index]]));
  // What Holm's procedure asks of whichever open question is settled next.
  const nextLevel = LEVEL / Math.max(1, adjusted.filter((p) => p > LEVEL).length);
  const answer = (question: Question): Difference => differenceOf(question, adjustedOf.get(question) ?? 1, nextLevel);
  return asked.map(({ baseline, candidate, overall, tests }) => {
    const difference = answer(overall);
    const figures: Figures = {
      ...difference,
      baseline: { name: baseline.name, ...difference.baseline },
      candidate: { name: candidate.name, ...difference.candidate },
      tests: tests.map((question) => ({ test: question.test, ...answer(question) })),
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
