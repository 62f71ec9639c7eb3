// The search field and the filters.
import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import { FILTERS, type Filter } from '../shared/address.js';
import { page } from './data.js';
import { PageContext } from './navigation.js';

const TYPING_PAUSE_MS = 150;
const LABELS: Record<Filter, string> = { status: 'Result', test: 'Test', arm: 'Arm', cause: 'Cause' };

function Select({ name }: { name: Filter }): VNode {
  const { address, go } = useContext(PageContext);
  const choose = (value: string): void =>
    go({ ...address, trial: undefined, at: undefined, with: undefined, [name]: value }, { stay: true });
  return (
    <div>
      <label for={`filter-${name}`}>{LABELS[name]}</label>
      <select
        id={`filter-${name}`}
        value={address[name] ?? ''}
        onChange={({ currentTarget }) => choose(currentTarget.value)}
      >
        <option value="">All</option>
        {page.choices[name].map((value) => (
          <option value={value}>{value}</option>
        ))}
      </select>
    </div>
  );
}

/** `onEnter` gets the text as it stands, which may be newer than the address. */
export function Controls({ onEnter }: { onEnter(query: string, step: 1 | -1): void }): VNode {
  const navigation = useContext(PageContext);
  const [field, pause, latest] = [useRef<HTMLInputElement>(null), useRef(0), useRef(navigation)];
  latest.current = navigation;
  const { q = '' } = navigation.address;

  useLayoutEffect(() => {
    if (field.current) field.current.value = q;
  }, [q]);
  useLayoutEffect(() => {
    document.addEventListener('keydown', (event) => {
      if (event.key !== '/' || event.target === field.current || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      field.current?.focus();
      field.current?.select();
    });
  }, []);

  // One search is one step of the history, however it was typed.
  const search = (): void => {
    const { address, go } = latest.current;
    go(
      { ...address, q: field.current?.value, at: undefined },
      { stay: true, replace: address.q !== undefined && address.at === undefined },
    );
  };
  const onInput = (): void => {
    clearTimeout(pause.current);
    pause.current = window.setTimeout(search, TYPING_PAUSE_MS);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.isComposing) return;
    event.preventDefault();
    clearTimeout(pause.current);
    onEnter(field.current?.value ?? '', event.shiftKey ? -1 : 1);
  };
  return (
    <search id="controls">
      <div class="query">
        <label for="query">
          Search transcripts (press <kbd>/</kbd>)
        </label>
        <input
          id="query"
          ref={field}
          type="search"
          autocomplete="off"
          spellcheck={false}
          onInput={onInput}
          onKeyDown={onKeyDown}
        />
      </div>
      {!page.isAlone && FILTERS.map((name) => <Select name={name} />)}
    </search>
  );
}
