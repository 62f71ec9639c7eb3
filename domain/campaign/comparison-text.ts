// A comparison's verdict in sentences.
import type { Stratum } from '../statistics/statistics.js';
import { ASSUMED_GAP, isJudged, observedRates, rateOf } from './repeats-needed.js';
import type { Comparison, Difference } from './summary.js';

const MAX_NAMED = 3;

type Instances = NonNullable<Difference['instances']>;

export type Figures = Omit<Comparison, 'detail'>;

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

function verdictText(figures: Figures, strata: Stratum[]): string {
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

function roundsClause({ stop_early }: Figures): string {
  if (stop_early === undefined) return '';
  const { rounds, most_rounds, end } = stop_early;
  const share = `${rounds} of ${most_rounds} rounds`;
  if (rounds === most_rounds) return ` It took all ${rounds} rounds.`;
  if (end === 'futile') return ` It ended after ${share}, as the rest were not expected to show a difference.`;
  return end === 'settled'
    ? ` It was settled after ${share}, and counts only those.`
    : ` That counts ${share}: the next has not ended.`;
}

export const detailOf = (figures: Figures, strata: Stratum[]): string =>
  `${verdictText(figures, strata)}${roundsClause(figures)}`;
