// The top of the page: what came out, and of what.
import type { Summary } from '../../domain/campaign/summary.js';
import { campaignCost } from '../costs.js';
import { warningsOf } from '../facts.js';
import { attemptsOf, type Report } from '../model.js';
import { shorten } from '../text.js';
import { count, dollars, duration, findingsOf, instant, TONES, unfinishedNotice } from '../wording.js';
import { html, type Markup } from './markup.js';

function figures(report: Report, summary: Summary): Markup {
  const { totals, budget } = summary;
  const cost = campaignCost(summary, attemptsOf(report));
  const limits = [
    budget.dollars !== null && dollars(budget.dollars),
    budget.tokens && count(budget.tokens, 'token'),
  ].filter(Boolean);
  const figure = (name: string, value: string | number, aside: string | false | null = false): Markup =>
    html`<div><dt>${name}</dt><dd>${value}</dd>${aside && html`<dd class="aside">${aside}</dd>`}</div>`;
  return html`<dl class="figures">
    ${figure('Passed', totals.passed)}
    ${figure('Failed', totals.failed)}
    ${figure('Unjudged', totals.unjudged, totals.retried > 0 && `${count(totals.retried, 'attempt')} retried`)}
    ${totals.pending > 0 && figure('Pending', totals.pending)}
    ${figure('Cost', cost.total, cost.split)}
    ${limits.length > 0 && figure('Budget', limits.join(', '))}
  </dl>`;
}

function plan({ campaign, started_at, tests, arms, repeats, budget }: Summary): string {
  const size = [count(tests.length, 'test'), count(arms.length, 'arm'), count(repeats, 'repeat')].join(' × ');
  const time = budget.seconds === null ? [] : [`time budget ${duration(budget.seconds)}`];
  return [size, `started ${instant(started_at)}`, ...time, campaign].join(' · ');
}

export function verdict(report: Report): Markup {
  const { title, summary, notice } = report;
  const unfinished = unfinishedNotice(summary);
  const findings = findingsOf(report).map(
    ({ tone, headline, detail }) => html`<div class="finding ${tone}">
      <h2><span class="sign" aria-hidden="true">${TONES[tone].sign}</span> <span>${headline}</span></h2>
      ${detail !== '' && html`<p>${shorten(detail, 2000)}</p>`}
    </div>`,
  );
  return html`<header>
    <h1>${title}</h1>
    ${summary && html`<p class="aside">${plan(summary)}</p>`}
    <section id="verdict" aria-label="Verdict">
      ${findings}
      ${unfinished && html`<p class="notice">${unfinished}</p>`}
      ${warningsOf(report).map((warning) => html`<p class="notice">${shorten(warning, 2000)}</p>`)}
      ${notice && html`<p class="notice">${notice}</p>`}
    </section>
    ${summary && figures(report, summary)}
  </header>`;
}
