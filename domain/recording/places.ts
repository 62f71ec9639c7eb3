// The folders that are elsewhere in each run. A recording names them, as in ⟨directory⟩/cart/basket.py.
import { redactAll } from '../common/redaction.js';
import { escapeRegExp } from '../common/text.js';

/** Several paths may have one name. The first of them stands for it. */
export type Places = [name: string, path: string][];

/** The project, or the directory of a scenario. */
export const DIRECTORY = 'directory';

export const markOf = (name: string): string => `⟨${name}⟩`;

const SLUG = 'slug';

/** As Claude Code names a project's folder among its own files. */
const withSlug = (places: Places): Places => [
  ...places,
  ...places.flatMap(([name, path]): Places => (name === DIRECTORY ? [[SLUG, path.replace(/[^a-zA-Z0-9]/g, '-')]] : [])),
];

function patternOf([name, path]: Places[number]): string {
  if (name === SLUG) return `${path}(?![a-zA-Z0-9])`;
  // No way of writing the project's path may be missed, while a home such as /root is also the end of other paths.
  return `${name === DIRECTORY ? '' : '(?<![\\w.⟩-])'}${escapeRegExp(path)}(?![\\w-]|\\.\\w)`;
}

/** A function that puts the places' names for their paths. */
export function namer(given: Places): (text: string) => string {
  const places = withSlug(given).sort(([, a], [, b]) => b.length - a.length);
  const pattern = new RegExp(places.map(patternOf).join('|'), 'g');
  return (text) => text.replace(pattern, (path) => markOf(places.find(([, own]) => own === path)?.[0] ?? ''));
}

/** A copy of JSON data with the places' paths for their names. */
export function withPaths<T>(data: T, given: Places): T {
  const places = withSlug(given);
  return redactAll(data, (text) =>
    text.replace(/⟨(\w+)⟩/g, (mark, name) => places.find(([own]) => own === name)?.[1] ?? mark),
  );
}
