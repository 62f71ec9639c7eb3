// The list of trials with its filters, and the data that their bodies are built from.
import type { Attempt } from '../../domain/campaign/attempt.js';
import { attemptCost } from '../costs.js';
import { type Report, resultsOf, type Trial } from '../model.js';
import { scriptJson } from '../text.js';
import { count, duration, secondsOf } from '../wording.js';
import { attemptView } from './attempt-view.js';
import type { Line } from './excerpt.js';
import { badge, html, Markup, section } from './markup.js';

export type Excerpts = Map<Attempt, Line[][]>;

function filters(report: Report): Markup[] {
  const results = resultsOf(report);
  const causes = results.filter(({ status }) => status !== 'passed').map(({ cause }) => cause);
  const select = (name: string, label: string, values: string[]): Markup =>
    html`<div><label for="filter-${name}">${label}</label><select id="filter-${name}" name="${name}">
      <option value="">All</option>${values.map((value) => html`<option value="${value}">${value}</option>`)}
    </select></div>`;
  if (report.summary === null) return [];
  return [
    select('status', 'Result', ['passed', 'failed', 'unjudged']),
    select(
      'test',
      'Test',
      report.summary.tests.map(({ name }) => name),
    ),
    select(
      'arm',
      'Arm',
      report.summary.arms.map(({ name }) => name),
    ),
    select('cause', 'Cause', [...new Set(causes)].sort()),
  ];
}

function row({ last, earlier }: Trial, isAlone: boolean): Markup {
  const { trial, status, test, arm, cause, repeat } = last;
  const place = [arm, `repeat ${repeat}`, earlier.length > 0 && count(earlier.length + 1, 'attempt')].filter(Boolean);
  return html`<details class="trial" id="trial-${trial}" data-status="${status}" data-test="${test}" data-arm="${arm}"
    data-cause="${cause}" ${isAlone && html`open`}><summary>
    <span class="number">#${trial}</span> ${badge(status)}
    <span class="what"><b>${test}</b> ${!isAlone && html`<span class="aside">${place.join(' · ')}</span>`}
      ${status !== 'passed' && html`<code>${cause}</code>`}</span>
    <span class="aside spent">${duration(secondsOf(last))} · cost ${attemptCost(last).total}</span>
  </summary></details>`;
}

export function trialList(report: Report): Markup {
  const isAlone = report.summary === null;
  return section(
    'trials',
    isAlone ? 'What happened' : 'Trials',
    html`<div id="controls" role="search">
      <div class="query"><label for="query">Search transcripts (press <kbd>/</kbd>)</label>
        <input id="query" type="search" autocomplete="off" spellcheck="false"></div>
      ${filters(report)}
    </div>
    <div id="progress"><p id="shown" role="status"></p>
      <button id="previous" type="button" hidden>Previous match</button>
      <button id="next" type="button" hidden>Next match</button>
      <button id="clear" type="button" hidden>Clear</button></div>
    <noscript><p class="notice">Opening and searching trials needs JavaScript.</p></noscript>
    <div class="panel" id="trial-list">${report.trials.map((trial) => row(trial, isAlone))}</div>`,
  );
}

/** For each trial its attempts, the last one first. */
export const trialData = ({ trials }: Report, excerpts: Excerpts): Markup[] =>
  trials.map(({ last, earlier }) => {
    const views = [last, ...earlier].map((attempt) => attemptView(attempt, excerpts.get(attempt) ?? []));
    return html`<script type="application/json" id="trial-${last.trial}-data">${new Markup(scriptJson(views))}</script>`;
  });
