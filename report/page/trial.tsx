// A trial in the list, and its body once it is open.
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { placeOf } from '../shared/address.js';
import { Badge } from '../shared/badge.js';
import type { AttemptView, TrialRow } from '../shared/views.js';
import { count } from '../shared/words.js';
import { Attempt } from './attempt.js';
import { Comparison } from './comparison.js';
import { attemptsOf, page } from './data.js';
import { PageContext } from './navigation.js';
import { Fold, Text } from './parts.js';
import type { Found } from './search.js';

function Earlier({ view }: { view: AttemptView }): VNode {
  const summary = [`Earlier attempt ${view.attempt} `, <Badge tone={view.status} />, ' ', <code>{view.cause}</code>];
  return (
    <Fold class="earlier" summary={summary} place={placeOf(view.attempt)}>
      {() => <Attempt view={view} />}
    </Fold>
  );
}

function ChooseOther({ row, other }: { row: TrialRow; other: TrialRow | undefined }): VNode | null {
  const { address, go } = useContext(PageContext);
  const others = page.rows.filter((one) => one !== row && (one.test === row.test || one === other));
  if (others.length === 0) return null;
  return (
    <label class="choose-other">
      Side by side with
      <select
        value={other?.trial ?? ''}
        onChange={({ currentTarget }) => go({ ...address, at: undefined, with: currentTarget.value }, { stay: true })}
      >
        <option value="">no other trial</option>
        {others.map(({ trial, status, about }) => (
          <option value={trial}>{`#${trial} ${status}, ${about}`}</option>
        ))}
      </select>
    </label>
  );
}

function Body({ row }: { row: TrialRow }): VNode {
  const { address } = useContext(PageContext);
  const other = page.rows.find((one) => one.trial === address.with && one !== row);
  const [last, ...earlier] = attemptsOf(row.trial);
  return (
    <div class="body">
      <ChooseOther row={row} other={other} />
      {other ? (
        <Comparison key={other.trial} left={row} right={other} />
      ) : (
        <>
          {earlier.toReversed().map((view) => (
            <Earlier view={view} />
          ))}
          <Attempt view={last} />
        </>
      )}
    </div>
  );
}

export function Trial({ row, found }: { row: TrialRow; found: Found | undefined }): VNode {
  const { address, go } = useContext(PageContext);
  const { trial, status, test, about, cause, message, spent, replay } = row;
  const isOpen = page.isAlone || address.trial === trial;
  const toggle = (event: Event): void => {
    event.preventDefault();
    if (!page.isAlone)
      go({ ...address, trial: isOpen ? undefined : trial, at: undefined, with: undefined }, { stay: isOpen });
  };
  return (
    <details class="trial" id={`trial-${trial}`} open={isOpen}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a control, and its keys make clicks */}
      <summary onClick={toggle}>
        <span class="number">#{trial}</span> <Badge tone={replay ?? status} />
        <span class="what">
          <b>{test}</b> <span class="aside">{about}</span> {cause && cause !== replay && <code>{cause}</code>}
        </span>
        <span class="aside spent">{spent}</span>
        {found?.matches ? (
          <span class="snippet">
            {count(found.matches, 'match', 'matches')}: <Text text={found.snippet} />
          </span>
        ) : (
          message && !isOpen && <span class="snippet is-message">{message}</span>
        )}
      </summary>
      {isOpen && <Body row={row} />}
    </details>
  );
}
