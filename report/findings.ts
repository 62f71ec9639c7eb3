// A report's headlines.

import type { Bisection } from '../domain/bisect/schema.js';
import type { Attempt } from '../domain/campaign/attempt.js';
import { shortCommit } from '../domain/campaign/bisection-result.js';
import { wasCompared } from '../domain/campaign/comparison.js';
import { isRunning } from '../domain/campaign/no-result.js';
import { sameText } from '../domain/campaign/replays.js';
import { causeGroupsOf } from '../domain/campaign/root-causes.js';
import type { Comparison, Dataset, Summary } from '../domain/campaign/summary.js';
import { firstOf, shorten } from '../domain/common/text.js';
import { differenceText, type Replay } from '../domain/replay/result.js';
import { confidenceText } from './bisection.js';
import { resolvedText } from './datasets.js';
import { type Report, resultsOf, rowsBesideDatasets, withoutReplays } from './model.js';
import { othersText, replayRows, stopText } from './replays.js';
import { count, TONES, type Tone } from './shared/words.js';
import { chance, range } from './wording.js';

export interface Finding {
  tone: Tone;
  headline: string;
  detail: string;
}

const MAX_NAMED = 3;

function whyUnjudged(results: Attempt[]): string {
  const groups = causeGroupsOf(results.filter(({ status }) => status === 'unjudged'));
  return groups
    .slice(0, MAX_NAMED)
    .map(
      ({ rootCause: { detail }, results: own }) =>
        `${count(own.length, 'trial')} unjudged for ${own[0].cause}: ${shorten(detail, 400)}`,
    )
    .join('\n');
}

/** A change in one test is news, whatever the others add up to. */
function testFindings({ baseline, candidate, tests, verdict: overall }: Comparison): Finding[] {
  return (['worse', 'better'] as const).flatMap((verdict) => {
    const found = tests.filter((one) => one.verdict === verdict);
    if (found.length === 0 || verdict === overall) return [];
    const names = found.map(({ test, adjusted_p }) => `${test} (${chance(adjusted_p)})`);
    const counts = found.map(
      ({ test, baseline: before, candidate: now }) =>
        `${test}: ${now.passed} of ${now.judged} passed, against ${before.passed} of ${before.judged}.`,
    );
    const headline = `${candidate.name} is ${verdict} than ${baseline.name} in ${firstOf(names, MAX_NAMED)}`;
    return { tone: verdict, headline, detail: counts.join('\n') };
  });
}

function comparisonFindings(comparison: Comparison, results: Attempt[]): Finding[] {
  const { verdict, baseline, candidate, detail, adjusted_p } = comparison;
  if (!wasCompared(comparison)) {
    const why = whyUnjudged(results.filter(({ arm }) => arm === baseline.name || arm === candidate.name));
    return [
      {
        tone: 'unjudged',
        headline: `${candidate.name} cannot be compared with ${baseline.name}`,
        detail: why || detail,
      },
    ];
  }
  const ofTests = testFindings(comparison);
  if (verdict === 'too_few_trials')
    return ofTests.length > 0
      ? ofTests
      : [
          {
            tone: verdict,
            headline: `Too few ${comparison.instances ? 'instances' : 'trials'} to tell ${candidate.name} from ${baseline.name}`,
            detail,
          },
        ];
  const headline = `${candidate.name} is ${verdict} than ${baseline.name}`;
  return [{ tone: verdict, headline, detail: `${detail} Corrected ${chance(adjusted_p)}.` }, ...ofTests];
}

function passCount({ totals: { passed, failed, unjudged } }: Summary): Finding {
  const detail = unjudged > 0 ? `Not counted: ${count(unjudged, 'unjudged trial')}.` : '';
  const headline = `${passed} of ${count(passed + failed, 'judged trial')} passed`;
  return { tone: failed > 0 ? 'failed' : 'passed', headline, detail };
}

const resolvedCounts = (dataset: Dataset): Finding[] =>
  dataset.rows.map((row) => ({
    tone: row.rate === null ? 'unjudged' : row.rate < 1 ? 'failed' : 'passed',
    headline: `${dataset.name}: ${resolvedText(row, dataset)} resolved`,
    detail: row.interval ? `The rate's 95% interval is ${range(row.interval)}.` : '',
  }));

function replayFinding(replay: Replay): Finding {
  const { replay: tone, verdict, recorded_verdict, differences, stopped_at, live } = replay;
  const [first] = differences;
  const detail = [stopText(replay), first && `The first difference: ${differenceText(first)}.`]
    .filter(Boolean)
    .join('\n');
  if (tone === 'same') return { tone, headline: `The same as its recording: ${verdict}`, detail };
  if (stopped_at && !live) return { tone, headline: 'Incomplete: it needs an answer that was never recorded', detail };
  const verdicts = verdict === recorded_verdict ? `still ${verdict}` : `from ${recorded_verdict} to ${verdict}`;
  return { tone, headline: `${TONES[tone].word}: ${verdicts}`, detail };
}

function replaysFinding(report: Report): Finding[] {
  const rows = replayRows(report);
  const [worst] = rows;
  if (worst === undefined) return [];
  const named = rows
    .filter(({ replay }) => replay !== 'same' && replay !== 'pending')
    .slice(0, MAX_NAMED)
    .map(({ test, arm, news }) => `${test} with ${arm}: ${shorten(news, 400)}`);
  const others = othersText(rows);
  const detail = [others && `${others}.`, ...named].filter(Boolean).join('\n');
  return [{ tone: worst.replay, headline: sameText(rows), detail }];
}

function ownFinding(result: Attempt): Finding {
  const { status, cause, detail, rootCause } = result;
  if (isRunning(result)) return { tone: 'running', headline: 'Still running', detail };
  if (result.replay && status !== 'unjudged') return replayFinding(result.replay);
  const headline = cause === '' || cause === status ? TONES[status].word : `${TONES[status].word}: ${cause}`;
  const said = rootCause?.detail ?? '';
  return { tone: status, headline, detail: detail.includes(said) ? detail : `${shorten(detail, 600)}\n${said}` };
}

/** Findings for each comparison, the bad news first, or else one for the whole. */
function sampleFindings(summary: Summary, results: Attempt[]): Finding[] {
  if (summary.cells.length === 0 && summary.replays) return [];
  if (summary.totals.passed + summary.totals.failed === 0)
    return [{ tone: 'unjudged', headline: 'No trial has been judged', detail: whyUnjudged(results) }];
  if (summary.comparisons.length === 0)
    return [
      ...(summary.datasets ?? []).flatMap(resolvedCounts),
      ...(rowsBesideDatasets(summary).length > 0 ? [passCount(summary)] : []),
    ];
  return summary.comparisons
    .flatMap((comparison) => comparisonFindings(comparison, results))
    .sort((a, b) => Number(b.tone === 'worse') - Number(a.tone === 'worse'));
}

function bisectionFinding(bisection: Bisection): Finding {
  const { state, commit } = bisection;
  const detail = `${bisection.detail} (${confidenceText(bisection)})`;
  if (commit !== null) return { tone: 'worse', headline: `Found: ${shortCommit(commit)}`, detail };
  if (state === 'no_difference') return { tone: 'passed', headline: 'No difference between the two ends', detail };
  return {
    tone: state === 'running' ? state : 'too_few_trials',
    headline: 'The first bad commit is not known',
    detail,
  };
}

/** The verdict. Replays come first only if one needs attention. */
export function findingsOf(report: Report): Finding[] {
  if (report.summary === null) return resultsOf(report).map(ownFinding);
  if (report.summary.bisection) return [bisectionFinding(report.summary.bisection)];
  const [samples, replays] = [
    sampleFindings(report.summary, resultsOf(withoutReplays(report))),
    replaysFinding(report),
  ];
  return replays[0]?.tone === 'same' ? [...samples, ...replays] : [...replays, ...samples];
}
