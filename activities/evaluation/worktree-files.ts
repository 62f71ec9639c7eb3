// A worktree's files, against the commit that the project was prepared at.
import { lstatSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isDirectory, isFile } from '../files/paths.js';
import { git } from '../git/git.js';
import { LINK_MODE } from '../git/listings.js';
import type { Site, Worktree } from './site.js';

/** Reads the files themselves, since the index can be told to overlook one. Line ends that Git converts are no change. */
export async function changedFiles(
  { history: { tree }, caller }: Site,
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
