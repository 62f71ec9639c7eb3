// The top of the page: what came out, and of what.
import type { VNode } from 'preact';
import { isSample } from '../../domain/campaign/campaign.js';
import { isRunning } from '../../domain/campaign/no-result.js';
import { replayTally } from '../../domain/campaign/replays.js';
import type { Summary } from '../../domain/campaign/summary.js';
import { shorten } from '../../domain/common/text.js';
import { utcSeconds } from '../../domain/common/time.js';
import { campaignCost } from '../costs.js';
import { warningsOf } from '../facts.js';
import { findingsOf } from '../findings.js';
import { attemptsOf, type Report, resultsOf, withoutReplays } from '../model.js';
import { othersText } from '../replays.js';
import { count, TONES } from '../shared/words.js';
import { dollars, duration, instant, unfinishedNotice } from '../wording.js';

const Figure = ({
  name,
  value,
  aside,
}: {
  name: string;
  value: string | number;
  aside?: string | false | null;
}): VNode => (
  <div>
    <dt>{name}</dt>
    <dd>{value}</dd>
    {aside && <dd class="aside">{aside}</dd>}
  </div>
);

function Figures({ report, summary }: { report: Report; summary: Summary }): VNode {
  const [{ totals, budget, replays, cells, stop_early: saving }, samples] = [summary, withoutReplays(report)];
  const { running = [] } = samples;
  const hasSamples = cells.length > 0 || replays === undefined;
  const cost = campaignCost(summary, attemptsOf(samples));
  const limits = [
    budget.dollars !== null && dollars(budget.dollars),
    budget.tokens && count(budget.tokens, 'token'),
  ].filter(Boolean);
  const pending = totals.pending - running.filter(({ attempt }) => attempt === 1).length;
  return (
    <dl class="figures">
      {hasSamples && (
        <>
          <Figure name="Passed" value={totals.passed} />
          <Figure name="Failed" value={totals.failed} />
          <Figure
            name="Unjudged"
            value={totals.unjudged}
            aside={totals.retried > 0 && `${count(totals.retried, 'attempt')} retried`}
          />
        </>
      )}
      {running.length > 0 && <Figure name="Running" value={running.length} />}
      {pending > 0 && <Figure name="Pending" value={pending} />}
      {saving && (
        <Figure
          name="Saved by stopping early"
          value={`${saving.saved_trials} of ${count(saving.planned_trials, 'trial')}`}
          aside={Boolean(saving.saved_usd) && `about ${dollars(saving.saved_usd)}`}
        />
      )}
      {replays && (
        <Figure
          name="Replays"
          value={`${replayTally(replays).same} of ${replays.length} same`}
          aside={othersText(replays)}
        />
      )}
      <Figure name="Cost" value={cost.total} aside={cost.split} />
      {limits.length > 0 && <Figure name="Budget" value={limits.join(', ')} />}
    </dl>
  );
}

function planText({ campaign, started_at, tests, arms, repeats, budget, stop_early, bisection }: Summary): string {
  const samples = tests.filter(isSample).length;
  const recordings = tests.length - samples;
  const noun = tests.filter(isSample).every(({ dataset }) => dataset !== undefined) ? 'instance' : 'test';
  const others = bisection
    ? [count(bisection.commits.length, 'commit')]
    : [count(arms.length, 'arm'), `${stop_early ? 'at most ' : ''}${count(repeats, 'repeat')}`];
  const sizes = [
    samples > 0 && [count(samples, noun), ...others].join(' × '),
    recordings > 0 && count(recordings, 'recording'),
  ].filter(Boolean);
  const time = budget.seconds === null ? [] : [`time budget ${duration(budget.seconds)}`];
  return [...sizes, `started ${instant(started_at)}`, ...time, campaign].join(' · ');
}

export function Verdict({ report }: { report: Report }): VNode {
  const { title, summary, notice, madeAt } = report;
  const isUnderWay = summary ? summary.state === 'running' : resultsOf(report).some(isRunning);
  const standing = [unfinishedNotice(summary), isUnderWay && `This page is as of ${instant(utcSeconds(madeAt))}.`];
  const notices = [standing.filter(Boolean).join(' '), ...warningsOf(report), notice].flatMap((text) => text || []);
  return (
    <header>
      <h1>{title}</h1>
      {summary && <p class="aside">{planText(summary)}</p>}
      <section id="verdict" aria-label="Verdict">
        {findingsOf(report).map(({ tone, headline, detail }) => (
          <div class={`finding ${tone}`}>
            <h2>
              <span class="sign" aria-hidden="true">
                {TONES[tone].sign}
              </span>{' '}
              <span>{headline}</span>
            </h2>
            {detail !== '' && <p>{shorten(detail, 3000)}</p>}
          </div>
        ))}
        {notices.map((text) => (
          <p class="notice">{shorten(text, 2000)}</p>
        ))}
      </section>
      {summary && <Figures report={report} summary={summary} />}
    </header>
  );
}
