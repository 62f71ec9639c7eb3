// JUnit XML: a suite for each test and arm, a case for each trial.

import { cellKey } from '../domain/cells.js';
import type { Attempt, TrialStatus } from '../domain/trial.js';
import { groupBy, type Report, resultsOf } from './model.js';
import { escapeMarkup, shorten } from './text.js';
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

function outcome({ status, cause, detail, checks }: Attempt): string[] {
  if (status === 'passed') return [];
  const message = shorten(detail ? `${cause}: ${detail}` : cause, 1000);
  if (status === 'unjudged') return element('skipped', { message: `unjudged, ${message}` });
  const lines = checks.map((one) => `${one.passed ? 'passed' : 'FAILED'} ${one.check}: ${shorten(one.detail, 4000)}`);
  return element('failure', { type: cause, message }, [shorten(detail, 4000), ...lines].join('\n'));
}

export function renderJunit(report: Report): string {
  const label = (name: string): string => (report.notice ? `${name} (${report.notice.split(':')[0]})` : name);
  const notices = {
    notice: report.notice,
    unfinished: unfinishedNotice(report.summary),
  };
  const suites = [...groupBy(resultsOf(report), cellKey).values()].flatMap((results) => {
    const [{ test, arm }] = results;
    const name = label(arm === '' ? test : `${test} [${arm}]`);
    const properties = Object.entries({ test, arm, ...notices }).flatMap(([key, value]) =>
      value ? element('property', { name: key, value }) : [],
    );
    const cases = results.flatMap((result) => {
      const title = report.summary === null ? test : `repeat ${result.repeat}`;
      return element('testcase', { classname: name, name: title, time: secondsOf(result).toFixed(3) }, outcome(result));
    });
    return element('testsuite', { name, ...totals(results) }, [...element('properties', {}, properties), ...cases]);
  });
  const root = element('testsuites', { name: label(report.title), ...totals(resultsOf(report)) }, suites);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root.join('\n')}\n`;
}
