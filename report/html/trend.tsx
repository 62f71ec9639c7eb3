// Each test over the campaigns of the report's name. Places are percentages, so marks keep their size at any width.
import type { VNode } from 'preact';
import type { Point, Series, Trend } from '../../domain/trend/trend-schema.js';
import { count } from '../shared/words.js';
import { commitText, POINT_HEADS, pointCells, remarksOn, seriesTitle, trendFinding } from '../trend.js';
import { dollars, duration, percent } from '../wording.js';
import { axisEnd } from './plots.js';
import { Section } from './section.js';

const MAX_PLOTS = 40;
const MAX_WARNINGS = 5;

const at = (share: number): string => `${(share * 100).toFixed(2)}%`;

interface Chart {
  series: Series;
  /** The middle of a campaign's column, from 0 to 1. */
  placeOf(campaign: string): number;
  label: string;
  figureOf(point: Point): number | null;
  /** The top of the axis, and a value in words. */
  end: number;
  text(value: number | null): string;
  isRate?: boolean;
}

const hintOf = (point: Point, series: Series): string =>
  [...pointCells(point).map((cell, column) => `${POINT_HEADS[column]}: ${cell}`), remarksOn(point, series)].join('\n');

function Row({ series, placeOf, label, figureOf, end, text, isRate }: Chart): VNode {
  const x = ({ campaign }: { campaign: string }): string => at(placeOf(campaign));
  const y = (value: number | null): string => at(1 - (value ?? 0) / end);
  const upright = (kind: string, place: string): VNode => <line class={kind} x1={place} x2={place} y1="0" y2="100%" />;
  const known = series.points.filter((point) => figureOf(point) !== null);
  const values = known.map((point) => text(figureOf(point)));
  const radius = (isRate ? 4 : 3) - (known.length > 40 ? 1.5 : 0);
  return (
    <div class={isRate ? 'trend-row trend-rate' : 'trend-row'}>
      <span>{label}</span>
      <span class="trend-axis aside" aria-hidden="true">
        <span>{text(end)}</span>
        <span>0</span>
      </span>
      <svg role="img" aria-label={`${label} of ${seriesTitle(series)}, the oldest first: ${values.join(', ')}`}>
        {series.drops.map(({ good, bad }) => (
          <rect class="drop" x={x(good)} width={at(placeOf(bad.campaign) - placeOf(good.campaign))} height="100%" />
        ))}
        {['0', '100%'].map((height) => (
          <line class="rule" x1="0" x2="100%" y1={height} y2={height} />
        ))}
        {series.points.map((point) => point.changes.length > 0 && upright('change', x(point)))}
        {known.map((point, index) => {
          const [previous, { interval }] = [known[index - 1], point];
          return [
            previous && (
              <line class="path" x1={x(previous)} y1={y(figureOf(previous))} x2={x(point)} y2={y(figureOf(point))} />
            ),
            isRate && interval && (
              <line class="spread" x1={x(point)} x2={x(point)} y1={y(interval[0])} y2={y(interval[1])} />
            ),
          ];
        })}
        {known.map((point) => (
          <circle
            class={point.state === 'finished' ? undefined : 'partial'}
            cx={x(point)}
            cy={y(figureOf(point))}
            r={radius}
          >
            {isRate && <title>{hintOf(point, series)}</title>}
          </circle>
        ))}
      </svg>
      <span class="value">{values.at(-1) ?? 'unknown'}</span>
    </div>
  );
}

const dayOf = (started: string | undefined): string => started?.slice(0, 10) ?? '';

function Figure({ series, campaigns }: { series: Series; campaigns: Trend['campaigns'] }): VNode {
  const { points, drops } = series;
  const columns = new Map(campaigns.map(({ campaign }, column) => [campaign, column]));
  const shared = { series, placeOf: (campaign: string) => ((columns.get(campaign) ?? 0) + 0.5) / campaigns.length };
  const endOf = (figureOf: Chart['figureOf']): number => axisEnd(Math.max(...points.map((one) => figureOf(one) ?? 0)));
  const cost = (point: Point): number | null => point.mean_total_cost_usd;
  const minutes = ({ mean_seconds }: Point): number | null => mean_seconds && mean_seconds / 60;
  return (
    <figure class="panel trend">
      <figcaption>
        <h3>{seriesTitle(series)}</h3>
      </figcaption>
      <Row {...shared} label="Pass rate" figureOf={({ rate }) => rate} end={1} text={percent} isRate />
      <Row {...shared} label="Mean cost" figureOf={cost} end={endOf(cost)} text={dollars} />
      <Row
        {...shared}
        label="Mean time"
        figureOf={minutes}
        end={endOf(minutes)}
        text={(value) => duration(value && value * 60)}
      />
      <div class="trend-row">
        <p class="trend-dates aside">
          {[campaigns[0], campaigns.at(-1)].map((one) => {
            const commit = points.find(({ campaign }) => campaign === one?.campaign)?.commit;
            return (
              <span>
                {dayOf(one?.started_at)} {commit && <code>{commitText(commit)}</code>}
              </span>
            );
          })}
        </p>
      </div>
      {drops.map(({ detail, bisect }) => (
        <div class="finding worse">
          <p>{detail}</p>
          {bisect && (
            <p>
              <code>{bisect}</code>
            </p>
          )}
        </div>
      ))}
      <ul class="aside">
        {points.flatMap(({ campaign, changes }) =>
          changes.map(({ detail }) => <li>{`With ${campaign}, ${detail}.`}</li>),
        )}
      </ul>
    </figure>
  );
}

export function Trends({ trend }: { trend: Trend }): VNode {
  const dropsFirst = trend.series.toSorted((a, b) => Math.sign(b.drops.length) - Math.sign(a.drops.length));
  const hidden = dropsFirst.length - MAX_PLOTS;
  return (
    <Section id="trend" title="Trend">
      <p>{trendFinding(trend)}</p>
      <p class="aside">
        A dot is a campaign, and its bar the 95% interval. A hollow one is not finished. A drop lies within the shaded
        band. A dashed line marks a change other than the commit. The figure on the right is the latest.
      </p>
      {trend.warnings.slice(0, MAX_WARNINGS).map((warning) => (
        <p class="notice">{warning}</p>
      ))}
      {dropsFirst.slice(0, MAX_PLOTS).map((series) => (
        <Figure series={series} campaigns={trend.campaigns} />
      ))}
      {hidden > 0 && (
        <p class="aside">
          <code>concorde-e2e trend</code> has {count(hidden, 'more series', 'more series')}.
        </p>
      )}
    </Section>
  );
}
