// The report as one HTML file that loads nothing. The overview is rendered here, and the trials by the page's script.
// biome-ignore-all lint/security/noDangerouslySetInnerHtml: a script's or a style's text cannot be escaped, and these are ours or are made safe by scriptJson

import { createHash } from 'node:crypto';
import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { Attempt } from '../../domain/campaign/attempt.js';
import type { Summary } from '../../domain/campaign/summary.js';
import { redactAll } from '../../domain/common/redaction.js';
import { attemptsOf, type Report, rowsBesideDatasets, trialsOf, withoutReplays } from '../model.js';
import { dataIdOf, LIST, PAGE_DATA } from '../shared/views.js';
import { scriptJson, visible } from '../text.js';
import { ArmSteps, stepTables } from './arm-steps.js';
import { attemptView } from './attempt-view.js';
import { Bisection } from './bisection.js';
import { Causes } from './causes.js';
import { Datasets } from './datasets.js';
import { Grid } from './grid.js';
import { pageData } from './page-data.js';
import { Plots } from './plots.js';
import { Replays } from './replays.js';
import { Section } from './section.js';
import type { AttemptLines } from './transcript-views.js';
import { Trends } from './trend.js';
import { Verdict } from './verdict.js';

/** What the build makes of report/page and report/styles. */
export interface Assets {
  style: string;
  script: string;
}

/** By `<trial>.<attempt>`. */
export type Excerpts = Map<string, AttemptLines>;

export const excerptKey = ({ trial, attempt }: Attempt): string => `${trial}.${attempt}`;

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

const policyOf = ({ style, script }: Assets): string =>
  `default-src 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}; base-uri 'none'; ` +
  "form-action 'none'; require-trusted-types-for 'script'";

const Data = ({ id, value }: { id: string; value: unknown }): VNode => (
  <script type="application/json" id={id} dangerouslySetInnerHTML={{ __html: scriptJson(value) }} />
);

function Overview({ report, summary }: { report: Report; summary: Summary }): VNode {
  const samples = withoutReplays(report);
  if (summary.bisection)
    return (
      <>
        <Bisection bisection={summary.bisection} />
        {summary.replays ? <Replays report={report} /> : <Causes report={samples} />}
      </>
    );
  const tables = stepTables(samples, summary);
  const { datasets } = summary;
  const hasPlots = !datasets || rowsBesideDatasets(summary).length > 0;
  if (summary.cells.length === 0 && summary.replays) return <Replays report={report} />;
  return (
    <>
      <nav aria-label="Sections">
        {datasets && <a href="#datasets">Datasets</a>} <a href="#grid">Tests by arms</a>{' '}
        <a href="#failures">Failures</a> {tables.length > 0 && <a href="#steps">Step by step</a>}{' '}
        {hasPlots && <a href="#plots">Rates and cost</a>} {summary.replays && <a href="#replays">Replays</a>}{' '}
        {report.trend && <a href="#trend">Trend</a>} <a href="#trials">Trials</a>
      </nav>
      {datasets && <Datasets datasets={datasets} repeats={summary.repeats} />}
      <Grid summary={summary} />
      <Causes report={samples} />
      {tables.length > 0 && <ArmSteps tables={tables} summary={summary} />}
      {hasPlots && <Plots report={samples} summary={summary} />}
      {report.trend && <Trends trend={report.trend} />}
      {summary.replays && <Replays report={report} />}
    </>
  );
}

function Page({ report, excerpts, assets }: { report: Report; excerpts: Excerpts; assets: Assets }): VNode {
  const { title, summary, running = [] } = report;
  const trials = trialsOf([...attemptsOf(report), ...running]);
  const viewOf = (attempt: Attempt): unknown =>
    attemptView(attempt, excerpts.get(excerptKey(attempt)) ?? { transcripts: [], outputs: [] });
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policyOf(assets)} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <style dangerouslySetInnerHTML={{ __html: assets.style }} />
      </head>
      <body>
        <Verdict report={report} />
        <main>
          {summary && <Overview report={report} summary={summary} />}
          <Section id="trials" title={summary ? 'Trials' : 'What happened'}>
            <noscript>
              <p class="notice">Listing, opening and searching trials needs JavaScript.</p>
            </noscript>
            <div id={LIST} />
          </Section>
        </main>
        <Data id={PAGE_DATA} value={pageData(report, trials)} />
        {trials.map(({ last, earlier }) => (
          <Data id={dataIdOf(`${last.trial}`)} value={[last, ...earlier].map(viewOf)} />
        ))}
        <script type="module" dangerouslySetInnerHTML={{ __html: assets.script }} />
      </body>
    </html>
  );
}

export const renderPage = (report: Report, excerpts: Excerpts, assets: Assets): string =>
  `<!doctype html>\n${renderToString(<Page report={redactAll(report, visible)} excerpts={excerpts} assets={assets} />)}\n`;
