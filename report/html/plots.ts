// Each row of a plot is an SVG of its own, placed in percentages, so labels wrap and marks keep their size at any width.

import { cellKey, totalCostOf } from '../../domain/campaign/cells.js';
import type { Cell, Summary } from '../../domain/campaign/summary.js';
import { costText, meanCost } from '../costs.js';
import { groupBy, type Report, resultsOf, rowsOf } from '../model.js';
import { dollars, percent, range } from '../wording.js';
import { html, type Markup, section } from './markup.js';

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const ARM_COLOURS = 4;

const x = (share: number): string => `${(share * 100).toFixed(1)}%`;

interface Row {
  marks: Markup[];
  value: string;
  description: string;
}

function plot(summary: Summary, caption: Markup, tick: (share: number) => string, rowOf: (cell: Cell) => Row): Markup {
  const rules = TICKS.map((at) => html`<line class="rule" x1="${x(at)}" x2="${x(at)}" y1="0" y2="24"/>`);
  const row = (cell: Cell, column: number): Markup => {
    const { marks, value, description } = rowOf(cell);
    return html`<div class="plot-row arm-${column % ARM_COLOURS}"><span>${cell.arm}</span>
      <svg role="img" aria-label="${cell.test}, ${cell.arm}: ${description}">${rules}${marks}</svg>
      <span class="value">${value}</span></div>`;
  };
  const groups = rowsOf(summary).map(
    ({ test, cells }) =>
      html`<p class="plot-test">${test}</p>${cells.map((cell, column) => cell && row(cell, column))}`,
  );
  const labels = [0, 0.5, 1].map((at) => html`<text x="${x(at)}" y="16">${tick(at)}</text>`);
  return html`<figure class="panel"><figcaption>${caption}</figcaption>${groups}
    <div class="plot-row"><span></span><svg aria-hidden="true">${labels}</svg></div></figure>`;
}

function ratePlot(summary: Summary): Markup {
  const caption = html`<h3>Pass rate</h3><p class="aside">The dot is the rate, the bar its 95% interval.</p>`;
  return plot(summary, caption, percent, ({ rate, interval }) => ({
    marks:
      rate === null || interval === null
        ? []
        : [
            html`<line class="interval" x1="${x(interval[0])}" x2="${x(interval[1])}" y1="12" y2="12"/>`,
            html`<circle cx="${x(rate)}" cy="12" r="5.5"/>`,
          ],
    value: percent(rate),
    description: `pass rate ${percent(rate)}, interval ${range(interval)}`,
  }));
}

/** The next round amount, whose half is round too. */
function axisEnd(largest: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(largest, 0.01)));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((factor) => unit * factor >= largest) ?? 10);
}

function costPlot(report: Report, summary: Summary): Markup {
  const costed = resultsOf(report).filter((result) => result.status !== 'unjudged' && totalCostOf(result) !== null);
  const amounts = [...costed.map(totalCostOf), ...summary.cells.map((cell) => cell.mean_total_cost_usd)];
  const end = axisEnd(amounts.reduce((most: number, amount) => Math.max(most, amount ?? 0), 0));
  const byCell = groupBy(costed, cellKey);
  const caption = html`<h3>Cost of a trial</h3><p class="aside">A ring is a judged trial with its workers, the stroke their mean.</p>`;
  const rowOf = (cell: Cell): Row => {
    const places = new Set(byCell.get(cellKey(cell))?.map((result) => x((totalCostOf(result) ?? 0) / end)));
    const marks = [...places].map((place) => html`<circle class="ring" cx="${place}" cy="12" r="3.5"/>`);
    const mean = cell.mean_total_cost_usd;
    if (mean !== null)
      marks.push(html`<line class="mean" x1="${x(mean / end)}" x2="${x(mean / end)}" y1="3" y2="21"/>`);
    return { marks, value: dollars(mean), description: `mean cost ${costText(meanCost(cell))}` };
  };
  return plot(summary, caption, (share) => dollars(share * end), rowOf);
}

export const plots = (report: Report, summary: Summary): Markup =>
  section('plots', 'Rates and cost', html`<div class="plots">${ratePlot(summary)}${costPlot(report, summary)}</div>`);
