import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { type Address, FILTERS } from '../shared/address.js';
import type { TrialRow } from '../shared/views.js';
import { count } from '../shared/words.js';
import { Controls } from './controls.js';
import { attemptsOf, page } from './data.js';
import { PageContext, useNavigation } from './navigation.js';
import { type Found, patternOf, searchIn } from './search.js';
import { Trial } from './trial.js';

interface Narrowed {
  pattern: RegExp | null;
  /** Those that pass the filters and have a match. */
  rows: Set<TrialRow>;
  /** Of each that passes the filters. */
  found: Map<TrialRow, Found>;
}

function narrow(address: Address): Narrowed {
  const pattern = patternOf(address.q ?? '');
  const chosen = page.rows.filter((row) => FILTERS.every((name) => row[name] === (address[name] ?? row[name])));
  const found = new Map(pattern ? chosen.map((row) => [row, searchIn(attemptsOf(row.trial), pattern)]) : []);
  return { pattern, found, rows: new Set(chosen.filter((row) => found.get(row)?.matches !== 0)) };
}

const total = ({ found }: Narrowed, of: (one: Found) => number): number =>
  [...found.values()].reduce((sum, one) => sum + of(one), 0);

function statusText(narrowed: Narrowed, isNarrowed: boolean): string {
  const all = count(page.rows.length, 'trial');
  const share = isNarrowed ? `${narrowed.rows.size.toLocaleString('en')} of ${all}` : all;
  const matches =
    narrowed.pattern &&
    count(
      total(narrowed, (one) => one.matches),
      'match',
      'matches',
    );
  return [matches, !page.isAlone && share].filter(Boolean).join(' in ');
}

function omittedText(narrowed: Narrowed): string {
  const [characters, entries] = [
    total(narrowed, ({ omitted }) => omitted.characters),
    total(narrowed, ({ omitted }) => omitted.entries),
  ];
  const parts = [
    characters > 0 && count(characters, 'character'),
    entries > 0 && count(entries, 'entry', 'entries'),
  ].filter(Boolean);
  return parts.length === 0
    ? ''
    : `Text was left out of this page, and was not searched: ${parts.join(' and ')}. \`concorde-e2e logs\` has it all.`;
}

/** From the open trial, or from the place in it, to the next that has a match. Null if there is none. */
function nextMatch(address: Address, { found }: Narrowed, step: 1 | -1): Address | null {
  const all = [...found].flatMap(([{ trial }, { places }]) => places.map((at) => ({ trial, at })));
  const now = all.findIndex(({ trial, at }) => trial === address.trial && at === address.at);
  const inOpen = step === 1 ? all.find(({ trial }) => trial === address.trial) : undefined;
  const next = now >= 0 ? all.at((now + step) % all.length) : (inOpen ?? all.at(Math.min(step, 0)));
  return next ? { ...address, ...next, with: undefined } : null;
}

export function App(): VNode {
  const navigation = useNavigation();
  const { address, go } = navigation;
  const narrowed = useMemo(() => narrow(address), [address.q, ...FILTERS.map((name) => address[name])]);
  const { pattern, rows, found } = narrowed;
  const isNarrowed = pattern !== null || FILTERS.some((name) => address[name]);
  const stepThrough = (q: string, step: 1 | -1): void => {
    const now = { ...address, q };
    const next = nextMatch(now, q === (address.q ?? '') ? narrowed : narrow(now), step);
    go(next ?? now, { stay: next === null });
    // From the search field Enter goes on to the next match, so focus follows to the button that does the same.
    if (next)
      requestAnimationFrame(
        () => document.activeElement?.id === 'query' && document.getElementById('next')?.focus({ preventScroll: true }),
      );
  };
  const omitted = omittedText(narrowed);
  // A trial that a link leads to is shown whatever the filters say.
  const shown = page.rows.filter((row) => rows.has(row) || row.trial === address.trial || page.isAlone);
  return (
    <PageContext.Provider value={{ ...navigation, pattern }}>
      <Controls onEnter={stepThrough} />
      <div id="progress">
        <p id="shown" role="status">
          {statusText(narrowed, isNarrowed)}
        </p>
        {pattern && rows.size > 0 && (
          <>
            <button id="previous" type="button" onClick={() => stepThrough(address.q ?? '', -1)}>
              Previous match
            </button>
            <button id="next" type="button" onClick={({ shiftKey }) => stepThrough(address.q ?? '', shiftKey ? -1 : 1)}>
              Next match
            </button>
          </>
        )}
        {isNarrowed && (
          <button id="clear" type="button" onClick={() => go({ trial: address.trial }, { stay: true })}>
            Clear
          </button>
        )}
        {omitted && (
          <p id="omitted" class="aside" role="status">
            {omitted}
          </p>
        )}
      </div>
      <div class="panel trial-rows">
        {shown.map((row) => (
          <Trial key={row.trial} row={row} found={found.get(row)} />
        ))}
      </div>
    </PageContext.Provider>
  );
}
