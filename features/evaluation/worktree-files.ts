// A worktree's files, against the commit that the project was prepared at.
import { lstatSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../adapters/git/git.js';
import { LINK_MODE } from '../../adapters/git/listings.js';
import { isDirectory, isFile } from '../../system/files/paths.js';
import type { Subject, Worktree } from './subject.js';

/** Reads the files themselves, since the index can be told to overlook one. Line ends that Git converts are no change. */
export async function changedFiles(
  { history: { tree }, caller }: Subject,
  { path: root, gitOptions }: Worktree,
  files: string[],
): Promise<string[]> {
  const hash = (args: string[], input: string): Promise<string> =>
    git([...gitOptions, 'hash-object', ...args], root, caller, { input });
  const changed: string[] = [];
  const plain: string[] = [];
  for (const file of files) {
    const { mode, blob } = tree.get(file) ?? {};
    const at = join(root, file);
    if (mode?.startsWith('100')) (isFile(at) ? plain : changed).push(file);
    else if (mode !== LINK_MODE) changed.push(...(isDirectory(at) ? [] : [file]));
    else if (
      !lstatSync(at, { throwIfNoEntry: false })?.isSymbolicLink() ||
      (await hash(['--stdin'], readlinkSync(at))) !== blob
    )
      changed.push(file);
  }
  if (plain.length === 0) return changed;
  const quoted = (file: string): string => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`;
  const blobs = (await hash(['--stdin-paths'], plain.map(quoted).join(''))).split('\n');
  return [...changed, ...plain.filter((file, index) => blobs[index] !== tree.get(file)?.blob)];
}
