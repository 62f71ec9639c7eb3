// All that a reader has chosen stands in the page's address, so a reload, Back and a copied link all keep it.

export const FILTERS = ['status', 'test', 'arm', 'cause'] as const;
export type Filter = (typeof FILTERS)[number];

/** `trial` is the open one, `at` a place in it, and `with` the trial beside it. `q` is the search. */
const FIELDS = ['trial', 'at', 'with', 'q', ...FILTERS] as const;

export type Address = Partial<Record<(typeof FIELDS)[number], string>>;

export function hashOf(address: Address): string {
  const given = FIELDS.flatMap((name) => (address[name] ? [[name, address[name]]] : []));
  return `#${new URLSearchParams(given)}`;
}

export function addressOf(hash: string): Address {
  const given = new URLSearchParams(hash.replace(/^#trial-(?=\d+$)/, '#trial=').slice(1));
  return Object.fromEntries(FIELDS.flatMap((name) => (given.get(name) ? [[name, given.get(name)]] : [])));
}

/** A place in an attempt: one of its parts by name, or a transcript and an entry by number. */
export const placeOf = (attempt: number, ...path: (string | number)[]): string => [attempt, ...path].join('.');

export const isWithin = (place: string | undefined, outer: string): boolean => `${place}.`.startsWith(`${outer}.`);
