// Finds a literal text in trials, by their data.
import { escapeRegExp } from '../../domain/common/text.js';
import { placeOf } from '../shared/address.js';
import type { AttemptView } from '../shared/views.js';

export interface Found {
  matches: number;
  /** Those that have a match, in the order of the page. */
  places: string[];
  snippet: string;
  /** What the page had no room for, and so was not searched. */
  omitted: { characters: number; entries: number };
}

const SNIPPET = { before: 30, after: 120 };

export const patternOf = (query: string): RegExp | null =>
  query.trim() ? new RegExp(`(${escapeRegExp(query)})`, 'giu') : null;

/** `attempts` has the last one first. */
export function searchIn(attempts: AttemptView[], pattern: RegExp): Found {
  const found: Found = { matches: 0, places: [], snippet: '', omitted: { characters: 0, entries: 0 } };
  for (const { attempt, rootCause, replay, detail, checks, transcripts } of attempts.toReversed()) {
    const look = (text: string | null | undefined, ...path: (string | number)[]): void => {
      const at = text ? text.search(pattern) : -1;
      if (!text || at < 0) return;
      found.matches += text.match(pattern)?.length ?? 0;
      const place = placeOf(attempt, ...path);
      if (found.places.at(-1) !== place) found.places.push(place);
      found.snippet ||= `${at > SNIPPET.before ? '…' : ''}${text.slice(Math.max(0, at - SNIPPET.before), at + SNIPPET.after)}`;
    };
    for (const text of [rootCause?.code, rootCause?.detail, rootCause?.traceback]) look(text, 'cause');
    for (const link of rootCause?.chain.slice(0, -1) ?? [])
      for (const text of [link.code, link.detail]) look(text, 'cause');
    if (rootCause === null && !replay) look(detail, 'detail');
    for (const text of [replay?.recordedDetail, replay?.detail]) look(text, 'replay');
    for (const [index, { where, what, diff }] of replay?.differences.entries() ?? [])
      for (const text of [where, what, diff]) look(text, 'difference', index);
    for (const [index, check] of checks.entries())
      for (const text of [check.check, check.detail]) look(text, 'check', index);
    for (const [index, { name, worker, lines }] of transcripts.entries()) {
      if (worker) for (const text of [name, worker.error]) look(text, index);
      for (const [line, { kind, tool, text, omitted = 0 }] of lines.entries()) {
        found.omitted.entries += omitted;
        if (kind === 'gap') continue;
        look(tool, index, line);
        if (typeof text === 'string') look(text, index, line);
        else {
          found.omitted.characters += text[1];
          for (const end of [text[0], text[2]]) look(end, index, line);
        }
      }
    }
  }
  return found;
}
