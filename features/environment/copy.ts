// A copy of a built environment, with its Python, that imports the project from a given tree.
import { cpSync, lstatSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { linkedCopy, type Pool } from '../../system/files/linked-copy.js';
import { exists, namesIn } from '../../system/files/paths.js';
import type { Built, PoolName } from './built.js';

export const poolOf = ({ folder }: Built, name: PoolName): Pool => ({
  folder: join(dirname(folder), name),
  isReadOnly: name === 'for-sessions',
});

export const sitePackagesOf = (venv: string, { recipe }: Built): string =>
  join(venv, `lib/python${recipe.python}/site-packages`);

/** The files in which installers write down where things lie. */
function filesWithPaths(venv: string, built: Built): string[] {
  const within = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));
  const installed = within(sitePackagesOf(venv, built));
  return [
    join(venv, 'pyvenv.cfg'),
    ...within(join(venv, 'bin')),
    ...installed.filter((path) => /\.(pth|egg-link)$|\/_+editable[^/]*\.py$/.test(path)),
    ...installed.filter((path) => path.endsWith('.dist-info')).map((path) => join(path, 'direct_url.json')),
  ].filter(exists);
}

/** The kernel takes no space in a first line, and only so many bytes. The second line is sh's, and a string to Python. */
const SCRIPT_START = `#!/bin/sh\n'''exec' "$(dirname -- "$(realpath -- "$0")")/python" "$0" "$@"\n' '''\n`;

const withPortableStart = (script: string): string =>
  script.replace(/^#!.*\/bin\/python[\d.]*"?\n/, () => SCRIPT_START);

function rewritePaths(file: string, moves: [string, string][]): void {
  const moved = (text: string): string => moves.reduce((rest, [from, to]) => rest.replaceAll(from, () => to), text);
  const stat = lstatSync(file);
  if (stat.isDirectory()) return;
  const before = stat.isSymbolicLink() ? readlinkSync(file) : readFileSync(file, 'utf8');
  if (before.includes('\0') || moved(before) === before) return;
  // It is a link into the pool.
  rmSync(file);
  if (stat.isSymbolicLink()) symlinkSync(moved(before), file);
  else writeFileSync(file, withPortableStart(moved(before)), { mode: stat.mode | 0o200 });
}

/** Also puts the generated files into the tree, where it has none of their names. Returns the interpreter. */
export function copyEnvironment(built: Built, venv: string, tree: string, pool: PoolName): string {
  const { folder, paths, generated } = built;
  const shared = poolOf(built, pool);
  const prefix = join(venv, 'python');
  rmSync(venv, { recursive: true, force: true });
  linkedCopy(join(folder, 'venv'), venv, shared);
  linkedCopy(paths.prefix, prefix, shared);
  for (const file of filesWithPaths(venv, built))
    rewritePaths(file, [
      [paths.prefix, prefix],
      [paths.venv, venv],
      [paths.tree, tree],
    ]);
  // For a grade they stay older than the sources, so that installing a change compiles it.
  const preserveTimestamps = pool === 'for-grades';
  for (const path of generated.filter((one) => !exists(join(tree, one))))
    cpSync(join(folder, 'generated', path), join(tree, path), { verbatimSymlinks: true, preserveTimestamps });
  return join(venv, 'bin/python');
}
