// How the Concorde that is installed in a project differs from a checkout.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isDirectory, isFile } from '../../system/files/paths.js';
import { DIGESTED_FOLDERS, FRAMEWORK } from './installation.js';

/** Python's caches, the manifest of all sources, and what the installer composes for the parts that it installs. */
const NO_COPY = /(^|\/)__pycache__\/|^generated\/(build-manifest\.json|guidance\/task-session\.md)$/;

const filesIn = (root: string, folder: string): string[] =>
  isDirectory(join(root, folder))
    ? readdirSync(join(root, folder), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => relative(root, join(parentPath, name)))
    : [];

/** The installer copies only some of a checkout's files, so one that the project lacks does not count. */
export function changedFiles(project: string, checkout: string): string[] {
  const framework = join(project, FRAMEWORK);
  const hasChanged = (path: string): boolean =>
    isFile(join(checkout, path))
      ? !readFileSync(join(checkout, path)).equals(readFileSync(join(framework, path)))
      : path.startsWith('src/');
  return DIGESTED_FOLDERS.flatMap((folder) => filesIn(framework, folder))
    .filter((path) => !NO_COPY.test(path) && hasChanged(path))
    .sort();
}
