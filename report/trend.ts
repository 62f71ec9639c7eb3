// A trend, as the terminal and the page word it.
import { shortCommit } from '../domain/campaign/bisection-result.js';
import type { Point, Series, Trend } from '../domain/trend/trend-schema.js';
import { count } from './shared/words.js';
import { alignedRows } from './text.js';
import { dollars, duration, percent, range } from './wording.js';

export const commitText = (commit: string | null): string => shortCommit(commit ?? 'none');

export const seriesTitle = ({ test, arm }: Series): string => `${test} with ${arm}`;

export const POINT_HEADS = ['Campaign', 'Commit', 'Passed', 'Rate', '95% interval', 'Mean cost', 'Mean time'];

/** In the order of `POINT_HEADS`. */
export const pointCells = (point: Point): string[] => [
  point.campaign,
  commitText(point.commit),
  `${point.passed} of ${point.passed + point.failed}`,
  percent(point.rate),
  range(point.interval),
  dollars(point.mean_total_cost_usd),
  duration(point.mean_seconds),
];

export const remarksOn = (point: Point, { drops }: Series): string =>
  [
    drops.some(({ campaign }) => campaign === point.campaign) && 'DROP',
    point.state !== 'finished' && point.state,
    point.working_tree && 'working tree',
    point.unjudged > 0 && `${point.unjudged} unjudged`,
    ...point.changes.map(({ detail }) => detail),
  ]
    .filter(Boolean)
    .join('; ');

export function trendFinding({ name, campaigns, left_out, series }: Trend): string {
  const drops = series.flatMap((one) => one.drops).length;
  const scope = `${left_out > 0 ? 'the newest ' : ''}${count(campaigns.length, 'campaign')} of ${name}`;
  return `${drops === 0 ? 'No significant drop' : count(drops, 'significant drop')} in ${scope}.`;
}

const LATEST_ROWS = 20;

/** Of the older points, only those that are marked. */
function seriesLines(series: Series): string[] {
  const { points, drops } = series;
  const shown = points.filter(
    ({ campaign, changes }, index) =>
      index >= points.length - LATEST_ROWS || changes.length > 0 || drops.some((drop) => drop.campaign === campaign),
  );
  const remarks = ['', ...shown.map((point) => remarksOn(point, series))];
  const rows = alignedRows([POINT_HEADS, ...shown.map(pointCells)]);
  const hidden = points.length - shown.length;
  return [
    `${seriesTitle(series)}${hidden > 0 ? ` (${count(hidden, 'older campaign')} only in the JSON)` : ''}`,
    ...rows.map((row, index) => `  ${row}  ${remarks[index]}`.trimEnd()),
    '',
  ];
}

/** For a terminal. */
export const trendLines = (trend: Trend): string[] => [
  ...trend.series.flatMap(seriesLines),
  ...trend.warnings,
  ...(trend.notice === null ? [] : [trend.notice]),
  trendFinding(trend),
  ...trend.series.flatMap(({ drops }) =>
    drops.flatMap(({ detail, bisect }) => (bisect ? [detail, `  ${bisect}`] : detail)),
  ),
];
