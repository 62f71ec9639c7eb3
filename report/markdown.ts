// A short report for a pull request.

import type { Bisection } from '../domain/bisect/schema.js';
import type { Attempt } from '../domain/campaign/attempt.js';
import { leftOutText } from '../domain/campaign/left-out.js';
import { causeGroupsOf } from '../domain/campaign/root-causes.js';
import type { Cell, Dataset, Summary } from '../domain/campaign/summary.js';
import { groupBy } from '../domain/common/lists.js';
import { shorten } from '../domain/common/text.js';
import { tokenCount, unpricedTokensOf, type Worker, workerLabel, workersCostOf } from '../domain/concorde/workers.js';
import { differenceText, type Replay } from '../domain/replay/result.js';
import { sum } from '../domain/statistics/statistics.js';
import { rowsOfBisection } from './bisection.js';
import { attemptCost, campaignCost, costText, meanCost, workerCost } from './costs.js';
import { DATASET_HEADS, DATASET_LEGEND, datasetRows, datasetTitle } from './datasets.js';
import { rootCauseFacts, setupFacts, warningsOf, workerError, workerFigures, workerModel } from './facts.js';
import { findingsOf } from './findings.js';
import { attemptsOf, causesOf, type Report, resultsOf, rowsBesideDatasets, withoutReplays } from './model.js';
import { answersText, failedByDiffering, replayRows, stepText, verdictsText } from './replays.js';
import type { Fact } from './shared/views.js';
import { count, TONES } from './shared/words.js';
import { visible } from './text.js';
import { duration, percent, range, savingText, secondsOf, spread, unfinishedNotice } from './wording.js';

const MAX_ROWS = 30;
const MAX_ITEMS = 10;
const MAX_LEFT_OUT = 50;
const MAX_DIFFS = 3;
const MAX_DIFF_LENGTH = 2000;
// GitHub finds mentions, references, emoji and addresses after it has undone escapes. A zero-width space parts them.
const LINKED = /[@#:](?=\S)|\bwww(?=\.)|\bGH(?=-\d)/gi;

/** Foreign text as one line that renders as it reads. */
const plain = (text: string): string =>
  visible(shorten(text, 500))
    .replace(/\s+/g, ' ')
    .trim()
    .replace(LINKED, '$&\u200b')
    .replace(/[\\`*_[\]|~$#]|^[-+=]|(?<=^\d+)[.)]/g, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('\u200b', '&#8203;');

const tableRow = (cells: string[]): string => `| ${cells.join(' | ')} |`;

function list(title: string, items: string[], most = MAX_ITEMS): string[] {
  const more = items.length > most ? [`and ${items.length - most} more`] : [];
  const lines = [...items.slice(0, most), ...more].map((item) => `- ${item}`);
  return items.length === 0 ? [] : [`**${title}**`, lines.join('\n')];
}

function cellText(cell: Cell | undefined): string {
  if (cell === undefined) return 'not run';
  const { passed, failed, unjudged, pending, rate, interval } = cell;
  const judged = rate === null ? 'none judged' : `${passed}/${passed + failed}, ${percent(rate)} (${range(interval)})`;
  const cost = cell.mean_total_cost_usd !== null && `mean cost ${costText(meanCost(cell))}`;
  return plain(
    [judged, unjudged && `${unjudged} unjudged`, pending && `${pending} pending`, cost].filter(Boolean).join('; '),
  );
}

const factText = ([name, value]: Fact): string => `${name}: ${plain(value.replaceAll('\n', ', '))}`;

function rootCauseItems(report: Report): string[] {
  return causeGroupsOf(resultsOf(report).filter((result) => result.rootCause && !failedByDiffering(result))).map(
    ({ rootCause: { code, detail }, results }) => {
      const among = report.summary ? `${plain(spread(results, 'arm'))}, as in trial ${results[0].trial}: ` : '';
      const facts = rootCauseFacts(results[0]).map((fact) => `\n  - ${factText(fact)}`);
      return `${among}${plain(`${code}: ${detail}`)}${facts.join('')}`;
    },
  );
}

function operationItem(operation: string | null, workers: Worker[]): string {
  const failed = workers.filter(({ status }) => status !== 'ok').length;
  const cost = workerCost({
    cost_usd: workersCostOf(workers),
    usage_complete: workers.every(({ usage_complete }) => usage_complete),
    unpriced_tokens: unpricedTokensOf(workers),
  });
  const figures = [
    `${count(workers.length, 'worker')}${failed > 0 ? `, ${failed} not ok` : ''}`,
    [...new Set(workers.map(workerModel))].join(', '),
    count(sum(workers.map(({ rounds }) => rounds)), 'round'),
    count(sum(workers.map(({ tokens }) => tokenCount(tokens))), 'token'),
    `cost ${cost}`,
  ];
  return plain(`${operation ?? 'unknown'}: ${figures.join(' · ')}`);
}

function workerItem(worker: Worker): string {
  const error = workerError(worker);
  const line = plain(`${workerLabel(worker)}: ${worker.status} · ${workerFigures(worker)}`);
  return error === null ? line : `${line}\n  - ${plain(error)}`;
}

const setupItems = (attempts: Attempt[]): string[] => [...new Set(attempts.flatMap(setupFacts).map(factText))].sort();

/** Its fence is longer than any that the text holds. */
function diffBlock(diff: string): string {
  const text = visible(shorten(diff, MAX_DIFF_LENGTH));
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}diff\n${text}\n${fence}`;
}

function firstDifference(title: string, { differences: [first] }: Replay): string[] {
  return first ? [`**${title}**: ${plain(differenceText(first))}`, first.diff && diffBlock(first.diff)] : [];
}

function replayBlocks(replay: Replay): string[] {
  const { steps, differences, root_cause: cause, warnings } = replay;
  return [
    `Recorded verdict: ${replay.recorded_verdict}. Now: ${replay.verdict}. ${answersText(replay)}.`,
    cause ? `Its verdict's root cause: ${plain(`${cause.code}: ${cause.detail}`)}` : '',
    ...warnings.map((warning) => `> ${plain(warning)}`),
    ...list(
      'Changed steps',
      steps.filter(({ changed }) => changed).map((step) => plain(stepText(step))),
    ),
    ...firstDifference('The first difference', replay),
    ...list(
      'Later differences',
      differences.slice(1).map((one) => plain(differenceText(one))),
    ),
  ];
}

function replaysBlocks(report: Report): string[] {
  const rows = replayRows(report);
  if (rows.length === 0) return [];
  const table = [
    ['Recording', 'Arm', 'Replay', 'Verdict', 'Answers', 'First difference'],
    Array<string>(6).fill('---'),
    ...rows.slice(0, MAX_ROWS).map(({ test, arm, replay, result, news }) => {
      const figures = result ? [verdictsText(result), `${result.answers.served}/${result.answers.recorded}`] : ['', ''];
      return [plain(test), plain(arm), `${TONES[replay].sign} ${replay}`, ...figures, plain(news)];
    }),
  ];
  return [
    '**Replays**, which count towards no rate',
    table.map(tableRow).join('\n'),
    rows.length > MAX_ROWS ? `Left out: ${count(rows.length - MAX_ROWS, 'more replay')}.` : '',
    ...rows
      .flatMap(({ test, arm, result }) =>
        result?.differences[0]?.diff ? [firstDifference(plain(`${test} with ${arm}`), result)] : [],
      )
      .slice(0, MAX_DIFFS)
      .flat(),
  ];
}

const datasetBlocks = (dataset: Dataset, repeats: number): string[] => [
  `**${plain(datasetTitle(dataset, repeats))}**`,
  [DATASET_HEADS, DATASET_HEADS.map(() => '---'), ...datasetRows(dataset).map((row) => row.map(plain))]
    .map(tableRow)
    .join('\n'),
  ...list('Left out', dataset.left_out.map(leftOutText).map(plain), MAX_LEFT_OUT),
];

const bisectionTable = (bisection: Bisection): string =>
  [
    ['Commit', 'First bad', 'Trials', 'Subject'],
    Array<string>(4).fill('---'),
    ...rowsOfBisection(bisection).map(({ commit, label, probability, trials }, place) =>
      [label, place === 0 ? 'good end' : percent(probability), trials, commit?.subject ?? ''].map(plain),
    ),
  ]
    .map(tableRow)
    .join('\n');

function campaignBlocks(report: Report, summary: Summary): string[] {
  if (summary.cells.length === 0 && summary.replays) return [];
  const { arms, totals, repeats, datasets } = summary;
  const attempts = attemptsOf(report);
  const rows = summary.bisection ? [] : rowsBesideDatasets(summary);
  const table = [
    ['Test', ...arms.map(({ name }) => plain(name))],
    ['---', ...arms.map(() => '---')],
    ...rows.slice(0, MAX_ROWS).map(({ test, cells }) => [plain(test), ...cells.map(cellText)]),
  ];
  const causes = (status: 'failed' | 'unjudged'): string[] =>
    causesOf(report, status).map(([cause, results]) => `${plain(cause)}: ${plain(spread(results, 'arm'))}`);
  const pending = totals.pending > 0 ? `, ${totals.pending} pending` : '';
  const operations = groupBy(
    attempts.flatMap(({ workers }) => workers ?? []),
    ({ operation }) => operation,
  );
  const drops = report.trend?.series.flatMap((series) => series.drops) ?? [];
  const hasTable = rows.length > 0 || !(datasets || summary.bisection);
  return [
    ...(datasets ? [...datasets.flatMap((dataset) => datasetBlocks(dataset, repeats)), DATASET_LEGEND] : []),
    hasTable ? table.map(tableRow).join('\n') : '',
    rows.length > MAX_ROWS ? `Left out: ${count(rows.length - MAX_ROWS, 'more test')}.` : '',
    `${hasTable ? 'Passed of judged, with 95% intervals. ' : ''}In all: ${totals.passed} passed, ${totals.failed} failed, ` +
      `${totals.unjudged} unjudged${pending}. Cost: ${plain(costText(campaignCost(summary, attempts)))}.`,
    summary.stop_early ? plain(savingText(summary.stop_early)) : '',
    ...list(
      'Drops over earlier campaigns',
      drops.map(({ detail, bisect }) => plain(bisect ? `${detail} ${bisect}` : detail)),
    ),
    ...list('Failures by cause', causes('failed')),
    ...list(datasets ? 'Unjudged' : 'Unjudged, not counted as failures', causes('unjudged')),
    ...list(
      'Workers by Operation',
      [...operations].map(([operation, workers]) => operationItem(operation, workers)),
    ),
    ...list('Setup', setupItems(attempts)),
  ];
}

function commandBlocks(result: Attempt): string[] {
  const checks = result.checks
    .toSorted((a, b) => Number(a.passed) - Number(b.passed))
    .map(
      ({ check, passed, detail }) =>
        `${passed ? '✓ Passed' : '✕ Failed'}: ${plain(detail ? `${check}: ${detail}` : check)}`,
    );
  const cost = plain(costText(attemptCost(result)));
  const workers = (result.workers ?? []).toSorted((a, b) => Number(a.status === 'ok') - Number(b.status === 'ok'));
  return [
    `Command: ${plain(result.test)}. Time: ${duration(secondsOf(result))}. Cost: ${cost}.`,
    ...(result.replay ? replayBlocks(result.replay) : []),
    ...list('Checks', checks),
    ...list('Workers', workers.map(workerItem)),
    ...list('Setup', setupItems([result])),
  ];
}

export function renderMarkdown(report: Report): string {
  const unfinished = unfinishedNotice(report.summary);
  const samples = withoutReplays(report);
  const blocks = [
    `## ${plain(report.title)}`,
    report.notice ? `> ${plain(report.notice)}` : '',
    ...findingsOf(report).flatMap(({ tone, headline, detail }) => [
      `### ${TONES[tone].sign} ${plain(headline)}`,
      plain(detail),
    ]),
    unfinished === null ? '' : `> ${plain(unfinished)}`,
    ...warningsOf(report).map((warning) => `> ${plain(warning)}`),
    report.summary?.bisection ? bisectionTable(report.summary.bisection) : '',
    ...list(report.summary ? 'Root causes' : 'Root cause', rootCauseItems(samples)),
    ...(report.summary ? campaignBlocks(samples, report.summary) : resultsOf(report).flatMap(commandBlocks)),
    ...replaysBlocks(report),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
