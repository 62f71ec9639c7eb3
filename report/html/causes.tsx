// Failed and unjudged trials, by root cause.
import type { VNode } from 'preact';
import type { Attempt } from '../../domain/campaign/attempt.js';
import { cellKey } from '../../domain/campaign/cells.js';
import { type CauseGroup, causeGroupsOf } from '../../domain/campaign/root-causes.js';
import { groupBy } from '../../domain/common/lists.js';
import { firstOf, shorten } from '../../domain/common/text.js';
import { type Report, resultsOf } from '../model.js';
import { hashOf } from '../shared/address.js';
import { count } from '../shared/words.js';
import { Section } from './section.js';

const MAX_GROUPS = 30;
const MAX_CELLS = 20;
const MAX_LINKS = 12;

/** The trials of one test and arm. `passed` is a trial of that test to compare them with. */
function CellLine({ results, passed }: { results: CauseGroup['results']; passed: Attempt | undefined }): VNode {
  const [{ trial: first, test, arm, status, cause }] = results;
  return (
    <li class="links">
      <span>
        {test} <span class="aside">with</span> {arm}:
      </span>{' '}
      {results.slice(0, MAX_LINKS).map(({ trial }) => [<a href={hashOf({ trial: `${trial}` })}>#{trial}</a>, ' '])}
      {results.length > MAX_LINKS && (
        <a href={hashOf({ test, arm, status, cause })}>and {results.length - MAX_LINKS} more</a>
      )}
      {passed && (
        <a class="beside" href={hashOf({ trial: `${first}`, with: `${passed.trial}` })}>
          #{first} beside #{passed.trial}, which passed
        </a>
      )}
    </li>
  );
}

function Group({ group: { rootCause, results }, all }: { group: CauseGroup; all: Attempt[] }): VNode {
  const steps = [...new Set(results.flatMap((result) => result.rootCause?.step ?? []))];
  const cells = [...groupBy(results, cellKey).values()];
  const passedIn = ({ test, arm, status }: Attempt): Attempt | undefined => {
    const passed = status === 'failed' ? all.filter((one) => one.test === test && one.status === 'passed') : [];
    return passed.find((one) => one.arm === arm) ?? passed[0];
  };
  return (
    <li class={`panel cause ${results[0].status}`}>
      <h3>
        {shorten(rootCause.code, 200)}{' '}
        <span class="aside">
          {count(results.length, 'trial')}
          {steps.length > 0 && `, in ${shorten(firstOf(steps, 3), 300)}`}
        </span>
      </h3>
      {rootCause.detail !== '' && <p class="said">{shorten(rootCause.detail, 600)}</p>}
      <ul>
        {cells.slice(0, MAX_CELLS).map((cell) => (
          <CellLine results={cell} passed={passedIn(cell[0])} />
        ))}
      </ul>
      {cells.length > MAX_CELLS && (
        <p class="aside">And {count(cells.length - MAX_CELLS, 'more test and arm', 'more tests and arms')}.</p>
      )}
    </li>
  );
}

function Groups({ status, all }: { status: 'failed' | 'unjudged'; all: Attempt[] }): VNode {
  const groups = causeGroupsOf(all.filter((result) => result.status === status));
  const more = groups.length - MAX_GROUPS;
  return (
    <>
      <ul>
        {groups.slice(0, MAX_GROUPS).map((group) => (
          <Group group={group} all={all} />
        ))}
      </ul>
      {more > 0 && (
        <p>
          <a href={hashOf({ status })}>And {count(more, 'rarer root cause')}</a>
        </p>
      )}
    </>
  );
}

export function Causes({ report }: { report: Report }): VNode {
  const all = resultsOf(report);
  const has = (status: string): boolean => all.some((result) => result.status === status);
  return (
    <>
      <Section id="failures" title="Failures by root cause">
        {has('failed') ? <Groups status="failed" all={all} /> : <p>No trial failed.</p>}
      </Section>
      {has('unjudged') && (
        <Section id="unjudged" title="Unjudged trials">
          <p class="aside">
            These say nothing of what was tested, and count towards no rate
            {report.summary?.datasets && " but a dataset's"}.
          </p>
          <Groups status="unjudged" all={all} />
        </Section>
      )}
    </>
  );
}
