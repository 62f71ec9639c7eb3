// Failed and unjudged trials, by cause.
import type { Attempt } from '../../domain/campaign/attempt.js';
import { causesOf, type Report, rootCausesOf } from '../model.js';
import { shorten } from '../text.js';
import { count, spread } from '../wording.js';
import { filterLink, html, type Markup, section } from './markup.js';

const MAX_LINKS = 12;
const MAX_ROOT_CAUSES = 3;

function rootCauses(all: Attempt[]): Markup[] {
  const found = rootCausesOf(all);
  const shown = found.slice(0, MAX_ROOT_CAUSES).map(({ rootCause: { code, step, detail }, results }) => {
    const where = `#${results[0].trial}${results.length > 1 ? ` and ${results.length - 1} more` : ''}`;
    const place = step !== null && ` at ${shorten(step, 200)}`;
    return html`<p class="said"><span class="aside">Root cause in ${where}${place}:</span> <code>${shorten(code, 200)}</code> ${shorten(detail, 400)}</p>`;
  });
  const more = found.length - shown.length;
  return more > 0 ? [...shown, html`<p class="aside">And ${count(more, 'other root cause')}.</p>`] : shown;
}

function groups(report: Report, status: 'failed' | 'unjudged'): Markup[] {
  return causesOf(report, status).map(([cause, results]) => {
    const [{ trial: first, detail }] = results;
    const roots = rootCauses(results);
    const links = results
      .slice(0, MAX_LINKS)
      .map(({ trial, test, arm }) => html`<a href="#trial-${trial}" title="${test}, ${arm}">#${trial}</a> `);
    return html`<li class="panel cause ${status}">
      <h3>${cause} <span class="aside">${count(results.length, 'trial')}: ${spread(results, 'arm')}</span></h3>
      ${roots}
      ${roots.length === 0 && detail !== '' && html`<p class="said"><span class="aside">In #${first}:</span> ${shorten(detail, 400)}</p>`}
      <p class="links">${links}${results.length > 1 && filterLink({ status, cause }, `list all ${results.length}`)}</p>
    </li>`;
  });
}

export function causes(report: Report): Markup {
  const [failed, unjudged] = [groups(report, 'failed'), groups(report, 'unjudged')];
  const apart = html`<p class="aside">These say nothing of what was tested, and count towards no rate.</p>`;
  return html`${section('failures', 'Failures by cause', failed.length > 0 ? html`<ul>${failed}</ul>` : html`<p>No trial failed.</p>`)}
    ${unjudged.length > 0 && section('unjudged', 'Unjudged trials', html`${apart}<ul>${unjudged}</ul>`)}`;
}
