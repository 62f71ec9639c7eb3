// The folders that are elsewhere in each run. A recording names them, as in ⟨directory⟩/cart/basket.py.
import { redactAll } from '../common/redaction.js';
import { escapeRegExp } from '../common/text.js';

/** Several paths may have one name. The first of them stands for it. */
export type Places = [name: string, path: string][];

/** The project, or the directory of a scenario. */
export const DIRECTORY = 'directory';

/** It is not named if it is /tmp, which a project's own text may hold too. */
export const TMPDIR = 'tmp';

export const markOf = (name: string): string => `⟨${name}⟩`;

const SLUG = 'slug';

/** As Claude Code names a project's folder among its own files. */
const withSlug = (places: Places): Places => [
  ...places,
  ...places.flatMap(([name, path]): Places => (name === DIRECTORY ? [[SLUG, path.replace(/[^a-zA-Z0-9]/g, '-')]] : [])),
];

/** A character as it is, and as JSON, Python or a shell may write it. */
function spellingsOf(character: string): string {
  if (/[\w/.-]/.test(character)) return escapeRegExp(character);
  const code = character.charCodeAt(0).toString(16).padStart(4, '0');
  const quoted = character === "'" ? [`'\\\\+''`, `'\\\\*"'\\\\*"'`] : [];
  return `(?:${[...quoted, `\\\\*${escapeRegExp(character)}`, `\\\\+u${code}`].join('|')})`;
}

function patternOf([name, path]: Places[number]): string {
  if (name === SLUG) return `(${path})(?![a-zA-Z0-9])`;
  // No way of writing the project's path may be missed, while a home such as /root is also the end of other paths.
  return `${name === DIRECTORY ? '' : '(?<![\\w.⟩-])'}(${path.split('').map(spellingsOf).join('')})(?![\\w-]|\\.\\w)`;
}

/** A function that puts the places' names for their paths. */
export function namer(given: Places): (text: string) => string {
  const places = withSlug(given)
    .filter(([, path]) => path !== '/tmp')
    .sort(([, a], [, b]) => b.length - a.length);
  const pattern = new RegExp(places.map(patternOf).join('|'), 'g');
  return (text) =>
    text.replace(pattern, (_, ...groups: unknown[]) => markOf(places[groups.findIndex(Boolean)]?.[0] ?? ''));
}

const MARK = /⟨(\w+)⟩/g;

const pathOf = (name: string, places: Places): string | undefined =>
  withSlug(places).find(([own]) => own === name)?.[1];

/** A copy of JSON data with the places' paths for their names. */
export const withPaths = <T>(data: T, places: Places): T =>
  redactAll(data, (text) => text.replace(MARK, (mark, name) => pathOf(name, places) ?? mark));

/** The quotation mark that is open at the end of a piece of a shell command, if any. */
const openQuoteIn = (command: string): string | undefined =>
  command.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(['"]).*/gs, '\0$1').match(/\0(['"])$/)?.[1];

/** The same for a shell command. A path stays one word of it, whatever characters the recorded one had. */
export const commandWithPaths = (command: string, places: Places): string =>
  command.replace(MARK, (mark, name, at: number) => {
    const [path = mark, quote] = [pathOf(name, places), openQuoteIn(command.slice(0, at))];
    if (quote === "'") return path.replaceAll("'", "'\\''");
    return path.replace(quote === '"' ? /["$`\\]/g : /[^\w/.+@%:,=\u0080-\uffff-]/g, '\\$&');
  });
