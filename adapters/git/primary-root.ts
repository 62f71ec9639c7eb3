import { dirname, join, resolve } from 'node:path';
import { readText } from '../../system/files/json.js';
import { exists, isDirectory, realPath } from '../../system/files/paths.js';

/** The root of the primary worktree of the repository that holds a directory. Outside any, the directory itself. */
export function primaryRoot(directory: string): string {
  let top = realPath(directory);
  for (; !exists(join(top, '.git')); top = dirname(top)) if (top === '/') return realPath(directory);
  if (isDirectory(join(top, '.git'))) return top;
  // A linked worktree names its own Git folder, and that names the common one. A submodule's names none.
  const own = resolve(top, /^gitdir: (.*)/.exec(readText(join(top, '.git')) ?? '')?.[1] ?? '.');
  const common = readText(join(own, 'commondir'));
  return common === null ? top : realPath(resolve(own, common.trimEnd())).replace(/\/\.git$/, '');
}
