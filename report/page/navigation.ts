// Keeps the page in step with its address.
import { createContext } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { type Address, addressOf, hashOf } from '../shared/address.js';

export interface Navigation {
  address: Address;
  /** Counts the moves after which the page scrolls. Following one link twice is two. */
  visit: number;
  go(address: Address, how?: { replace?: boolean; stay?: boolean }): void;
}

/** What any part of the page may ask. `pattern` matches the search, as one group. */
export const PageContext = createContext<Navigation & { pattern: RegExp | null }>({
  address: {},
  visit: 0,
  go() {},
  pattern: null,
});

function scrollTo({ trial, at }: Address): void {
  const place = document.querySelector('.is-current');
  const target =
    at && place ? (place.querySelector('mark') ?? place) : document.getElementById(trial ? `trial-${trial}` : 'trials');
  target?.scrollIntoView({ block: at && place ? 'center' : 'start' });
  if (trial && !at) target?.querySelector('summary')?.focus({ preventScroll: true });
}

export function useNavigation(): Navigation {
  const [state, setState] = useState(() => {
    const address = addressOf(location.hash);
    return { address, visit: Object.keys(address).length > 0 ? 1 : 0 };
  });
  const show = (address: Address, scrolls: boolean): void =>
    setState(({ visit }) => ({ address, visit: visit + Number(scrolls) }));
  const go: Navigation['go'] = (address, { replace = false, stay = false } = {}) => {
    const hash = hashOf(address);
    history[replace || hash === location.hash ? 'replaceState' : 'pushState'](null, '', hash);
    show(addressOf(hash), !stay);
  };

  useLayoutEffect(() => {
    window.addEventListener('popstate', () => {
      const address = addressOf(location.hash);
      show(address, address.trial !== undefined);
    });
    document.addEventListener('click', (event) => {
      const link = event.target instanceof Element ? event.target.closest('a') : null;
      if (link === null || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      // A section of the overview is no choice to keep, and must not replace those that are.
      if (link.closest('nav')) document.querySelector(link.hash)?.scrollIntoView();
      else go(addressOf(link.hash));
    });
  }, []);
  useLayoutEffect(() => {
    if (state.visit > 0) scrollTo(state.address);
  }, [state.visit]);
  return { ...state, go };
}
