// JUnit XML: a suite for each test and arm, a case for each trial. An arm's replays are one suite.

import type { Attempt } from '../domain/campaign/attempt.js';
import { cellKey } from '../domain/campaign/cells.js';
import { leftOutText } from '../domain/campaign/left-out.js';
import { groupBy } from '../domain/common/lists.js';
import { shorten } from '../domain/common/text.js';
import { type Worker, workerLabel } from '../domain/concorde/workers.js';
import { differenceText } from '../domain/replay/result.js';
import type { TrialStatus } from '../domain/verdicts/verdict.js';
import { attemptCost, costText } from './costs.js';
import { factsOf, rootCauseFacts, setupFacts, warningsOf, workerError, workerFigures } from './facts.js';
import { isCampaignReplay, type Report, resultsOf, type Trial } from './model.js';
import { answersText, failedByDiffering, stepText, verdictsText } from './replays.js';
import type { Fact } from './shared/views.js';
import { escapeMarkup } from './text.js';
import { secondsOf, unfinishedNotice } from './wording.js';

type Attributes = Record<string, string | number>;

// A parser would read a literal tab or line end in an attribute as a space.
const quote = (value: string | number): string =>
  escapeMarkup(String(value)).replace(/[\t\n\r]/g, (space) => `&#${space.charCodeAt(0)};`);

/** The lines of an element, with a text or with its children's lines. */
function element(name: string, attributes: Attributes, content: string | string[] = []): string[] {
  const start = [name, ...Object.entries(attributes).map(([key, value]) => `${key}="${quote(value)}"`)].join(' ');
  if (content.length === 0) return [`<${start}/>`];
  if (typeof content === 'string') return [`<${start}>${escapeMarkup(content)}</${name}>`];
  return [`<${start}>`, ...content.map((line) => `  ${line}`), `</${name}>`];
}

function totals(results: Attempt[]): Attributes {
  const having = (wanted: TrialStatus): number => results.filter(({ status }) => status === wanted).length;
  const time = results.reduce((sum, result) => sum + secondsOf(result), 0).toFixed(3);
  return { tests: results.length, failures: having('failed'), errors: 0, skipped: having('unjudged'), time };
}

const factLine = ([name, value]: Fact): string => `${name}: ${shorten(value, 4000)}`;

function rootCauseLines(result: Attempt): string[] {
  if (result.rootCause === undefined || failedByDiffering(result)) return [];
  const { code, detail, traceback } = result.rootCause;
  return [
    factLine(['Root cause', `${code}: ${detail}`]),
    ...rootCauseFacts(result).map(factLine),
    ...(traceback ? [traceback] : []),
    '',
  ];
}

function replayLines({ replay }: Attempt): string[] {
  if (replay === undefined) return [];
  const { steps, differences, root_cause: cause, warnings } = replay;
  return [
    ...steps.filter(({ changed }) => changed).map((step) => factLine(['Changed step', stepText(step)])),
    ...(cause ? [factLine(["Its verdict's root cause", `${cause.code}: ${cause.detail}`])] : []),
    ...warnings,
    ...differences.flatMap((one) => [
      '',
      factLine(['Difference', differenceText(one)]),
      ...(one.diff ? [one.diff] : []),
    ]),
  ];
}

function outcome(result: Attempt): string[] {
  const { status, cause, detail, checks } = result;
  if (status === 'passed') return [];
  const message = shorten(detail ? `${cause}: ${detail}` : cause, 1000);
  const root = rootCauseLines(result);
  if (status === 'unjudged') return element('skipped', { message: `unjudged, ${message}` }, root.join('\n'));
  const lines = checks.map((one) => `${one.passed ? 'passed' : 'FAILED'} ${one.check}: ${shorten(one.detail, 4000)}`);
  return element(
    'failure',
    { type: cause, message },
    [...root, shorten(detail, 4000), ...lines, ...replayLines(result)].join('\n'),
  );
}

function workerLines(worker: Worker, { transcripts }: Attempt): string[] {
  const file = transcripts.find((files) => files.worker === worker.id)?.logs[0]?.file;
  return [
    factLine([`Worker ${workerLabel(worker)}`, `${worker.status} · ${workerFigures(worker)}`]),
    ...factsOf({ '  Error': workerError(worker), '  Transcript': file }).map(factLine),
  ];
}

function output({ last: result, earlier }: Trial): string[] {
  const workers = (result.workers ?? []).flatMap((worker) => workerLines(worker, result));
  const { replay } = result;
  const compared = factsOf({ Replay: replay && `${replay.replay} · ${verdictsText(replay)} · ${answersText(replay)}` });
  const lines = [...[...compared, ...setupFacts(result)].map(factLine), ...workers];
  if (lines.length === 0) return [];
  return element('system-out', {}, [`Cost: ${costText(attemptCost(result, ...earlier))}`, ...lines].join('\n'));
}

export function renderJunit(report: Report): string {
  const label = (name: string): string => (report.notice ? `${name} (${report.notice.split(':')[0]})` : name);
  const notices = {
    notice: report.notice,
    unfinished: unfinishedNotice(report.summary),
    warnings: warningsOf(report).join('\n'),
    left_out: report.summary?.datasets?.flatMap(({ left_out }) => left_out.map(leftOutText)).join('\n'),
  };
  const suiteKey = ({ last }: Trial): string =>
    isCampaignReplay(report, last) ? JSON.stringify(last.arm) : cellKey(last);
  const suites = [...groupBy(report.trials, suiteKey).values()].flatMap((trials) => {
    const [{ test, arm }, results] = [trials[0].last, trials.map(({ last }) => last)];
    const areReplays = isCampaignReplay(report, trials[0].last);
    const subject = areReplays ? 'replays' : test;
    const name = label(arm === '' ? subject : `${subject} [${arm}]`);
    const properties = Object.entries({ test: areReplays ? null : test, arm, ...notices }).flatMap(([key, value]) =>
      value ? element('property', { name: key, value }) : [],
    );
    const cases = trials.flatMap((trial) => {
      const { last: result } = trial;
      const title = report.summary === null || areReplays ? result.test : `repeat ${result.repeat}`;
      return element('testcase', { classname: name, name: title, time: secondsOf(result).toFixed(3) }, [
        ...outcome(result),
        ...output(trial),
      ]);
    });
    return element('testsuite', { name, ...totals(results) }, [...element('properties', {}, properties), ...cases]);
  });
  // Jenkins' schema allows `skipped` on a suite only.
  const { skipped: _skipped, ...overall } = totals(resultsOf(report));
  const root = element('testsuites', { name: label(report.title), ...overall }, suites);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root.join('\n')}\n`;
}
