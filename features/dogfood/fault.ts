// A fault's edits, tried on a commit. They never touch a file that Git does not hold as a plain one.

import { normalize } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { gitBytes } from '../../adapters/git/git.js';
import { treeOf } from '../../adapters/git/listings.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { applyEdit, countOf, linesOf } from '../../domain/dogfood/edits.js';
import { type Edit, withPlainLineEnds } from '../../domain/dogfood/scenario.js';
import type { EditMismatch } from '../../domain/results/dogfood.js';

/** Files are edited with a character for each byte, so that every other byte stays as it is. */
const asBytes = (text: string | Buffer): string => Buffer.from(text).toString('latin1');
const asText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

const COMPARED_CHARACTERS = 400;

function nearestTo(old: string, text: string): EditMismatch['nearest'] {
  const lines = linesOf(text);
  const height = linesOf(old).length;
  const gist = (passage: string): string => passage.replace(/\s+/g, ' ').trim().slice(0, COMPARED_CHARACTERS);
  const wanted = gist(old);
  let best: { line: number; text: string; cost: number } | undefined;
  for (const index of lines.keys()) {
    const passage = lines.slice(index, index + height).join('');
    const found = gist(passage);
    // The old text may be a part of a line, so what the line has beyond its length costs little.
    const cost = distance(wanted, found) - 0.8 * Math.max(0, found.length - wanted.length);
    if (found && (!best || cost < best.cost)) best = { line: index + 1, text: passage, cost };
  }
  return best && { line: best.line, text: best.text.slice(0, 2 * old.length + COMPARED_CHARACTERS) };
}

function whereabouts(old: string, text: string): Pick<EditMismatch, 'lines' | 'nearest'> {
  const plainOld = linesOf(old).join('');
  const pieces = linesOf(text).join('').split(plainOld);
  if (pieces.length === 1) return { nearest: nearestTo(old, text) };
  const lineAfter = (count: number): number => pieces.slice(0, count).join(plainOld).split('\n').length;
  return { lines: pieces.slice(1, 11).map((_, index) => lineAfter(index + 1)) };
}

/** The edited files' new bytes by path, the edits that do not apply, and whether all apply and undo each other. */
export async function tryFault(
  edits: Edit[],
  commit: string,
  repository: string,
  caller: Environment,
): Promise<{ files: Map<string, Buffer>; misfits: EditMismatch[]; isVoid: boolean }> {
  const paths = [...new Set(edits.map(({ file }) => normalize(file)))];
  const tree = await treeOf(commit, paths, repository, caller);
  const read = async (path: string): Promise<[string, string]> => {
    const isPlain = tree.get(path)?.mode.startsWith('100');
    return [
      path,
      isPlain ? asBytes(await gitBytes(['cat-file', '--filters', `${commit}:${path}`], repository, caller)) : '',
    ];
  };
  const committed = await Promise.all(paths.map(read));
  const texts = new Map(committed);
  const misfits = edits.flatMap((edit, index): EditMismatch[] => {
    const path = normalize(edit.file);
    const [text, old] = [texts.get(path) ?? '', asBytes(edit.old)];
    const count = countOf(text, old);
    if (count !== 1) return [{ edit: index, file: edit.file, count, ...whereabouts(edit.old, asText(text)) }];
    texts.set(path, applyEdit(text, { old, new: asBytes(edit.new) }));
    return [];
  });
  const isVoid =
    misfits.length === 0 &&
    committed.every(([path, text]) => withPlainLineEnds(texts.get(path) ?? '') === withPlainLineEnds(text));
  return { files: new Map(Array.from(texts, ([path, text]) => [path, Buffer.from(text, 'latin1')])), misfits, isVoid };
}

export const VOID_FAULT = 'fault.edits: they undo each other, so the fault changes nothing';

export function describeMismatch({ edit, file, count, lines, nearest }: EditMismatch): string {
  const near = nearest ? `the nearest text is at line ${nearest.line}` : 'the commit has no such file with any text';
  return `edit ${edit}: its old text occurs ${count} time(s) in ${file}, not once; ${lines ? `see lines ${lines.join(', ')}` : near}`;
}

export async function faultyFiles(...args: Parameters<typeof tryFault>): Promise<Map<string, Buffer>> {
  const { files, misfits, isVoid } = await tryFault(...args);
  if (isVoid) throw new E2eError('fault_not_applicable', `${VOID_FAULT}.`, { edits: [] });
  if (misfits.length === 0) return files;
  const advice = "Bring the scenario up to date with the checkout's last commit.";
  throw new E2eError('fault_not_applicable', `${misfits.map(describeMismatch).join('. ')}. ${advice}`, {
    edits: misfits,
  });
}
