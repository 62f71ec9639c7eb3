// Tests by arms.
import type { Cell, Summary } from '../../domain/campaign/summary.js';
import { meanCost } from '../costs.js';
import { rowsOf } from '../model.js';
import { chance, count, duration, percent, range } from '../wording.js';
import { badge, filterLink, html, type Markup, section } from './markup.js';

const USUAL_KS = ['3', '10'];

function repeatedTries({ pass_at_k, pass_all_k }: Cell): Markup[] {
  const known = Object.keys(pass_at_k);
  const usual = known.filter((k) => USUAL_KS.includes(k));
  return (usual.length > 0 ? usual : known.slice(-1)).map(
    (k) =>
      html`<p class="aside">pass@${k} ${percent(pass_at_k[k] ?? null)} · pass^${k} ${percent(pass_all_k[k] ?? null)}</p>`,
  );
}

function difference({ test, arm }: Cell, { comparisons }: Summary): Markup | undefined {
  const found = comparisons.find(({ candidate }) => candidate.name === arm)?.tests.find((one) => one.test === test);
  if (found === undefined) return undefined;
  const needed = found.repeats_needed !== null && `; about ${found.repeats_needed} repeats would tell`;
  return html`<p>${badge(found.verdict)} <span class="aside">corrected ${chance(found.adjusted_p)}${needed}</span></p>`;
}

function cellContent(cell: Cell, summary: Summary): Markup {
  const { test, arm, passed, failed, unjudged, pending, rate, interval } = cell;
  const cost = meanCost(cell);
  const judged = rate === null ? 'none judged' : `${passed}/${passed + failed} passed`;
  return html`<p><strong class="rate">${percent(rate)}</strong> ${filterLink({ test, arm }, judged)}
      ${interval && html`<span class="aside">(${range(interval)})</span>`}</p>
    ${difference(cell, summary)}
    ${unjudged > 0 && html`<p>${filterLink({ test, arm, status: 'unjudged' }, `${unjudged} unjudged`)}, not counted</p>`}
    ${pending > 0 && html`<p>${pending} pending</p>`}
    ${repeatedTries(cell)}
    <p class="aside">mean cost ${cost.total} · time ${duration(cell.mean_seconds)}</p>
    ${cost.split && html`<p class="aside">${cost.split}</p>`}
    ${cell.unpriced_tokens > 0 && html`<p class="aside">${count(cell.unpriced_tokens, 'token')} at $0, of unknown cost</p>`}`;
}

export function grid(summary: Summary): Markup {
  const { arms, tests } = summary;
  const heads = arms.map(({ name, commit, model }, index) => {
    const facts = [index === 0 && arms.length > 1 && 'baseline', commit?.slice(0, 10) ?? 'no Concorde', model];
    return html`<th scope="col">${name}<p class="aside">${facts.filter(Boolean).join(' · ')}</p></th>`;
  });
  const rows = rowsOf(summary).map(
    ({ test, cells }, row) => html`<tr>
      <th scope="row">${test}<p class="aside">${tests[row]?.type}</p></th>
      ${cells.map(
        (cell, column) => html`<td><p class="arm-name">${arms[column]?.name}</p>
          ${cell ? cellContent(cell, summary) : html`<p class="aside">not run in this arm</p>`}</td>`,
      )}
    </tr>`,
  );
  return section(
    'grid',
    'Tests by arms',
    html`<div class="panel scroller" tabindex="0" role="group" aria-label="Table of tests by arms">
      <table><thead><tr><th scope="col">Test</th>${heads}</tr></thead><tbody>${rows}</tbody></table>
    </div>
    <p class="aside">Rates are of judged trials, with Wilson's 95% interval. pass@k is the chance that at least one of
      k tries passes, and pass^k that all of them do.</p>`,
  );
}
