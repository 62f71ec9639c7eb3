// The values that differ between any two runs. A replay pairs each recorded one with the one in its place.
import { diffArrays } from 'diff';
import { groupBy } from '../common/lists.js';
import { escapeRegExp } from '../common/text.js';
import { shownInBoth } from './long-outputs.js';
import { markOf, TMPDIR } from './places.js';

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';

/** The first that matches at a place wins. A model may repeat those that are `paired`. */
const KINDS: { name: string; pattern: RegExp; paired?: true }[] = [
  { name: 'run', pattern: /\b[rw]-\d{8}T\d{6}-(?:[a-z][\w-]*-)?[0-9a-f]{6,}\b/, paired: true },
  { name: 'id', pattern: /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/, paired: true },
  { name: 'id', pattern: /\b[a-z]+-\d{8}-\d{6}-[0-9a-f]{6}\b|\b(?:toolu|msg|req|wf)_[\w-]+/, paired: true },
  // Claude Code's background tasks and its files of long outputs.
  { name: 'id', pattern: /(?<=[Tt]ask[ _-]?(?:ID|id)\W{1,4}|\bID: |\/tool-results\/)[a-z0-9]{9}\b/, paired: true },
  { name: 'id', pattern: /\b[a-z0-9]{9}(?=\.output\b)/, paired: true },
  {
    name: 'folder',
    pattern: /(?<=\/)(?:concorde-[0-9a-f]{6}-\w{8}|tmp\.?\w{8,10}|pytest-of-\w+|pytest-\d+)\b/,
    paired: true,
  },
  // Concorde numbers a workflow's steps, with those that a retry has replaced.
  { name: 'step', pattern: /(?<=\/steps\/)\d+-[\w-]+/, paired: true },
  { name: 'time', pattern: /\b\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d[\w-]*/, paired: true },
  {
    name: 'time',
    pattern: /\b\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d:?\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?|\b20\d\d-\d\d-\d\d\b/,
  },
  {
    name: 'time',
    pattern: new RegExp(
      `\\b(?:[A-Z][a-z]{2} )?${MONTH} +\\d+ \\d\\d:\\d\\d(?::\\d\\d(?: [A-Z]+)? \\d{4}(?: [+-]\\d{4})?)?`,
    ),
  },
  { name: 'duration', pattern: /\b\d+(?:\.\d+)? ?(?:ms|s|seconds?)\b(?: ago)?/ },
  { name: 'pid', pattern: /(?<=(?:pid|PID)\W{1,4})\d{2,}/, paired: true },
  {
    name: 'number',
    pattern:
      /(?<=\b(?:(?:duration|elapsed|waited|tokens)(?:_\w{1,20})?|\w{1,30}_tokens|(?:total_)?cost_usd)"?: ?)(?:[\d.]+|null)|(?<=too large \()[\d.]+/,
  },
  // What was measured has a fraction, and is not named as a limit.
  { name: 'number', pattern: /(?<=\b(?!\w*(?:timeout|limit|max))\w{0,30}seconds"?: ?)\d+\.\d+/ },
  // A comment above the line that fails would move it.
  { name: 'line', pattern: /(?<=concorde\/[\w/]{1,80}\.py(?:", line |:))\d+/ },
  { name: 'author', pattern: /(?<=\bAuthor: ).+ <.+>/ },
  { name: 'hash', pattern: /\b[0-9a-f]{7,}\b|\b0x[0-9a-f]{6,}\b/, paired: true },
];

const ANY = new RegExp(KINDS.map(({ pattern }) => `(${pattern.source})`).join('|'), 'g');

interface Value {
  text: string;
  kind: (typeof KINDS)[number];
  /** A run's keeps the name of its Operation. */
  mask: string;
}

interface Line {
  text: string;
  masked: string;
  values: Value[];
}

function linesOf(whole: string): Line[] {
  const text = whole.replaceAll(markOf(TMPDIR), '/tmp');
  const lines: Line[] = text.split('\n').map((line) => ({ text: line, masked: '', values: [] }));
  for (const line of lines)
    line.masked = line.text.replace(ANY, (found, ...groups: unknown[]) => {
      const kind = KINDS[groups.findIndex((group) => group !== undefined)] as Value['kind'];
      const mask = `<${kind.name}${kind.name === 'run' ? found.slice(17).replace(/-[0-9a-f]+$/, '') : ''}>`;
      line.values.push({ text: found, kind, mask });
      return mask;
    });
  return lines;
}

export const masked = (text: string): string =>
  linesOf(text)
    .map((line) => line.masked)
    .join('\n');

const SHORT_HASH = 7;

/** A short hash may happen to have no letter, and so has a time in seconds or milliseconds since 1970. */
const isPlainNumber = (text: string): boolean => /^\d+$/.test(text) && !/^[12]\d{9}(\d{3})?$/.test(text);

const SECRET = /\[(?:API key|\w*(?:KEY|TOKEN|SECRET|PASSWORD)\w*)\]/;

/** What a recording has masked may be any word in its replay. */
function isSameLine(old: Line, now: Line): boolean {
  if (old.masked === now.masked) return true;
  const pieces = old.masked.split(SECRET);
  return (
    pieces.length > 1 &&
    pieces.length < 5 &&
    new RegExp(`^${pieces.map(escapeRegExp).join('\\S{0,300}')}$`).test(now.masked)
  );
}

/** Elsewhere, the same number means something else. */
const USED_PID = /(?<=\bkill (?:-\w+ )*|(?:pid|PID)\W{1,4}|-p |\/proc\/)\d+\b/g;

const CONTEXT_LINES = 2;
const MAX_EDITS = 2000;

export class Pairs {
  readonly #ids = new Map<string, string>();
  readonly #pids = new Map<string, string>();
  /** By their first characters, since a model may shorten one. */
  readonly #hashes = new Map<string, string>();

  /** The text with each recorded value's new one. */
  renew(text: string): string {
    const lookUp = (word: string): string | undefined => {
      const hash = /^[0-9a-f]{7,}$/.test(word) ? this.#hashes.get(word.slice(0, SHORT_HASH)) : undefined;
      return this.#ids.get(word) ?? hash?.slice(0, word.length);
    };
    // An id may end a longer name, as a run's does that of its worktree.
    const inWord = (word: string): string => {
      const [, first = word, rest] = /^([^_-]*)([_-].{1,200})$/.exec(word) ?? [];
      return lookUp(word) ?? (lookUp(first) ?? first) + (rest ? rest[0] + inWord(rest.slice(1)) : '');
    };
    return text.replace(/[\w-]+/g, inWord).replace(USED_PID, (pid) => this.#pids.get(pid) ?? pid);
  }

  /** Says whether the two may stand for the same thing. A run and a hash keep the partner that they were given first. */
  #pair(old: Value, now: Value): boolean {
    if (old.kind.name === 'run' && (this.#ids.get(old.text) ?? now.text) !== now.text) return false;
    if (old.kind.name === 'hash') return this.#pairHashes(old.text, now.text);
    if (old.kind.name === 'step' && old.text.replace(/^\d+/, '') !== now.text.replace(/^\d+/, '')) return false;
    if (old.kind.paired) (old.kind.name === 'pid' ? this.#pids : this.#ids).set(old.text, now.text);
    return true;
  }

  #pairHashes(old: string, now: string): boolean {
    if (old === now) return true;
    if (isPlainNumber(old) && isPlainNumber(now)) return false;
    const [key, known = ''] = [old.slice(0, SHORT_HASH), this.#hashes.get(old.slice(0, SHORT_HASH))];
    // Neither times nor addresses name the same thing twice.
    const isPassing = /^(0x|\d+$)/.test(old);
    if (now.startsWith(known) || isPassing) this.#hashes.set(key, now);
    return now.startsWith(known) || known.startsWith(now) || isPassing;
  }

  /** In lines that differ, the new ids are paired in their order, where there are as many of a kind on both sides. */
  #pairLoosely(olds: Line[], news: Line[]): void {
    const taken = new Set(this.#ids.values());
    const byMask = (lines: Line[], isFree: (text: string) => boolean): Map<string, Value[]> => {
      const free = lines.flatMap(({ values }) => values).filter(({ text, kind }) => kind.paired && isFree(text));
      return groupBy([...new Map(free.map((value) => [value.text, value])).values()], ({ mask }) => mask);
    };
    const others = byMask(news, (text) => !taken.has(text));
    for (const [mask, values] of byMask(olds, (text) => !this.#ids.has(text))) {
      const partners = others.get(mask);
      if (partners?.length === values.length)
        for (const [index, value] of values.entries()) this.#pair(value, partners[index] as Value);
    }
  }

  /** Pairs the values of two texts. Returns a diff of all else that differs, or null. */
  compare(recorded: string, now: string): string | null {
    const [olds, news] = shownInBoth(recorded, now).map(linesOf) as [Line[], Line[]];
    const changes = diffArrays(olds, news, { comparator: isSameLine, maxEditLength: MAX_EDITS }) ?? [
      { removed: true, added: false, count: olds.length },
      { removed: false, added: true, count: news.length },
    ];
    const rows: { sign: ' ' | '-' | '+'; line: Line }[] = [];
    let [from, to] = [0, 0];
    for (const { added, removed, count } of changes)
      for (let left = count; left > 0; left -= 1) {
        const [old, own] = [added ? undefined : olds[from++], removed ? undefined : news[to++]];
        const values = old?.masked === own?.masked ? old?.values : [];
        const fits = old && own && values?.map((value, index) => this.#pair(value, own.values[index] ?? value));
        if (own && fits?.every(Boolean)) rows.push({ sign: ' ', line: own });
        else
          rows.push(
            ...(old ? [{ sign: '-', line: old } as const] : []),
            ...(own ? [{ sign: '+', line: own } as const] : []),
          );
      }
    if (rows.every(({ sign }) => sign === ' ')) return null;
    const having = (wanted: string): Line[] => rows.flatMap(({ sign, line }) => (sign === wanted ? line : []));
    this.#pairLoosely(having('-'), having('+'));
    const isNear = (index: number): boolean =>
      rows.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some(({ sign }) => sign !== ' ');
    return rows
      .flatMap(({ sign, line }, index) => {
        if (isNear(index))
          return (sign === '-' && recorded === '') || (sign === '+' && now === '')
            ? []
            : `${sign} ${sign === '-' ? this.renew(line.text) : line.text}`;
        return index > 0 && isNear(index - 1) ? '  …' : [];
      })
      .join('\n');
  }
}
