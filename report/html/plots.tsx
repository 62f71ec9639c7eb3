// Each row of a plot is an SVG of its own, placed in percentages, so labels wrap and marks keep their size at any width.
import type { ComponentChildren, VNode } from 'preact';
import { cellKey, totalCostOf } from '../../domain/campaign/cells.js';
import type { Cell, Summary } from '../../domain/campaign/summary.js';
import { groupBy } from '../../domain/common/lists.js';
import { costText, meanCost } from '../costs.js';
import { type Report, resultsOf, rowsBesideDatasets } from '../model.js';
import { dollars, percent, range } from '../wording.js';
import { Section } from './section.js';

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const ARM_COLOURS = 4;

const x = (share: number): string => `${(share * 100).toFixed(1)}%`;

interface Row {
  marks: ComponentChildren;
  value: string;
  description: string;
}

interface PlotProps {
  summary: Summary;
  title: string;
  legend: string;
  tick(share: number): string;
  rowOf(cell: Cell): Row;
}

function Plot({ summary, title, legend, tick, rowOf }: PlotProps): VNode {
  const row = (cell: Cell, column: number): VNode => {
    const { marks, value, description } = rowOf(cell);
    return (
      <div class={`plot-row arm-${column % ARM_COLOURS}`}>
        <span>{cell.arm}</span>
        <svg role="img" aria-label={`${cell.test}, ${cell.arm}: ${description}`}>
          {TICKS.map((at) => (
            <line class="rule" x1={x(at)} x2={x(at)} y1="0" y2="24" />
          ))}
          {marks}
        </svg>
        <span class="value">{value}</span>
      </div>
    );
  };
  return (
    <figure class="panel">
      <figcaption>
        <h3>{title}</h3>
        <p class="aside">{legend}</p>
      </figcaption>
      {rowsBesideDatasets(summary).map(({ test, cells }) => [
        <p class="plot-test">{test}</p>,
        cells.map((cell, column) => cell && row(cell, column)),
      ])}
      <div class="plot-row">
        <span />
        <svg aria-hidden="true">
          {[0, 0.5, 1].map((at) => (
            <text x={x(at)} y="16">
              {tick(at)}
            </text>
          ))}
        </svg>
      </div>
    </figure>
  );
}

const rateRow = ({ rate, interval }: Cell): Row => ({
  marks: rate !== null && interval !== null && (
    <>
      <line class="interval" x1={x(interval[0])} x2={x(interval[1])} y1="12" y2="12" />
      <circle cx={x(rate)} cy="12" r="5.5" />
    </>
  ),
  value: percent(rate),
  description: `pass rate ${percent(rate)}, interval ${range(interval)}`,
});

/** The next round amount, whose half is round too. */
export function axisEnd(largest: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(largest, 0.01)));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((factor) => unit * factor >= largest) ?? 10);
}

function CostPlot({ report, summary }: { report: Report; summary: Summary }): VNode {
  const costed = resultsOf(report).filter((result) => result.status !== 'unjudged' && totalCostOf(result) !== null);
  const amounts = [...costed.map(totalCostOf), ...summary.cells.map((cell) => cell.mean_total_cost_usd)];
  const end = axisEnd(amounts.reduce((most: number, amount) => Math.max(most, amount ?? 0), 0));
  const byCell = groupBy(costed, cellKey);
  const rowOf = (cell: Cell): Row => {
    const places = new Set(byCell.get(cellKey(cell))?.map((result) => x((totalCostOf(result) ?? 0) / end)));
    const mean = cell.mean_total_cost_usd;
    const marks = [
      [...places].map((place) => <circle class="ring" cx={place} cy="12" r="3.5" />),
      mean !== null && <line class="mean" x1={x(mean / end)} x2={x(mean / end)} y1="3" y2="21" />,
    ];
    return { marks, value: dollars(mean), description: `mean cost ${costText(meanCost(cell))}` };
  };
  const legend = 'A ring is a judged trial with its workers, the stroke their mean.';
  return (
    <Plot
      summary={summary}
      title="Cost of a trial"
      legend={legend}
      tick={(share) => dollars(share * end)}
      rowOf={rowOf}
    />
  );
}

export const Plots = ({ report, summary }: { report: Report; summary: Summary }): VNode => (
  <Section id="plots" title="Rates and cost">
    <div class="plots">
      <Plot
        summary={summary}
        title="Pass rate"
        legend="The dot is the rate, the bar its 95% interval."
        tick={percent}
        rowOf={rateRow}
      />
      <CostPlot report={report} summary={summary} />
    </div>
  </Section>
);
