// A fault's exact edits. LF and CRLF count as the same, and an edited file keeps its own.
import { type Edit, withPlainLineEnds } from './scenario.js';

type Replacement = Pick<Edit, 'old' | 'new'>;

export const countOf = (text: string, old: string): number =>
  withPlainLineEnds(text).split(withPlainLineEnds(old)).length - 1;

/** For an edit whose old text occurs once. */
export function applyEdit(text: string, edit: Replacement): string {
  const old = withPlainLineEnds(edit.old);
  const start = withPlainLineEnds(text).indexOf(old);
  const advance = (from: number, characters: number): number => {
    let at = from;
    for (let left = characters; left > 0; left -= 1) at += text.startsWith('\r\n', at) ? 2 : 1;
    return at;
  };
  const from = advance(0, start);
  const lineEnd = /\r?\n/.exec(text.slice(from))?.[0] ?? /\r?\n/.exec(text)?.[0] ?? '\n';
  return (
    text.slice(0, from) + withPlainLineEnds(edit.new).replaceAll('\n', lineEnd) + text.slice(advance(from, old.length))
  );
}

/** Lines `from` up to `to` of the old text, counted from 0, became lines `newFrom` up to `newTo` of the new. */
export interface Hunk {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

export const linesOf = (text: string): string[] => withPlainLineEnds(text).match(/[^\n]*\n|[^\n]+/g) ?? [];

/**
 * Edits that turn `before` into `after`, each with the fewest lines around it that make it occur once. Null if there
 * are none: when text was only added at the very start or end, every new text would contain its old one.
 */
export function editsFor(before: string, after: string, hunks: Hunk[]): Replacement[] | null {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const edits: Replacement[] = [];
  let text = before;
  for (const [index, { from, to, newFrom, newTo }] of hunks.entries()) {
    const roomAbove = from - (hunks[index - 1]?.to ?? 0);
    const roomBelow = (hunks[index + 1]?.from ?? oldLines.length) - to;
    let edit: Replacement | undefined;
    for (let context = 0; !edit && context <= Math.max(roomAbove, roomBelow); context += 1) {
      const [above, below] = [Math.min(context, roomAbove), Math.min(context, roomBelow)];
      const old = oldLines.slice(from - above, to + below).join('');
      const next = newLines.slice(newFrom - above, newTo + below).join('');
      if (/\S/.test(old) && !next.includes(old) && occursOnce(before, old) && occursOnce(text, old))
        edit = { old, new: next };
    }
    if (!edit)
      return hunks.length === 1 ? null : editsFor(before, after, joined(hunks, Math.min(index, hunks.length - 2)));
    edits.push(edit);
    text = applyEdit(text, edit);
  }
  return edits;
}

/** Stricter than a count of one, which overlapping occurrences also have. */
function occursOnce(text: string, old: string): boolean {
  const plain = withPlainLineEnds(text);
  return plain.includes(old) && plain.indexOf(old) === plain.lastIndexOf(old);
}

function joined(hunks: Hunk[], first: number): Hunk[] {
  const [{ from, newFrom }, { to, newTo }] = hunks.slice(first, first + 2) as [Hunk, Hunk];
  return hunks.toSpliced(first, 2, { from, to, newFrom, newTo });
}
