// Digests of files and folders. Python's caches are no part of any.
import { createHash, type Hash } from 'node:crypto';
import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { DIGESTED_FOLDERS } from '../../adapters/concorde/installation.js';
import { errnoOf } from '../../domain/common/errors.js';
import { changeOf, type Snapshot } from '../../domain/dogfood/evaluation.js';
import { isMissing } from '../../system/files/json.js';
import { isDirectory, isFile } from '../../system/files/paths.js';

const CACHE = /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|node_modules\/\.cache)(\/|$)/;

export const isCache = (path: string): boolean => CACHE.test(path);

const buffer = Buffer.allocUnsafe(1 << 20);

function feed(hash: Hash, file: string): Hash {
  const descriptor = openSync(file, 'r');
  try {
    for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer))
      hash.update(buffer.subarray(0, size));
    return hash;
  } finally {
    closeSync(descriptor);
  }
}

export const digestOf = (file: string): string | null =>
  isFile(file) ? `sha256:${feed(createHash('sha256'), file).digest('hex')}` : null;

/** The paths of all but folders below `root`, with each folder's entries in the order of their code points. */
function* walk(root: string, folder: string, isLeftOut: (path: string) => boolean): Generator<string> {
  const entries = readdirSync(join(root, folder), { withFileTypes: true }).map((entry) => ({
    entry,
    key: Buffer.from(entry.name),
  }));
  for (const { entry } of entries.sort((a, b) => a.key.compare(b.key))) {
    const path = folder === '' ? entry.name : `${folder}/${entry.name}`;
    if (isLeftOut(path)) continue;
    if (entry.isDirectory()) yield* walk(root, path, isLeftOut);
    else yield path;
  }
}

/** The digest of dogfood.json. */
export function frameworkDigest(framework: string): string {
  const hash = createHash('sha256');
  for (const folder of DIGESTED_FOLDERS.filter((name) => isDirectory(join(framework, name)))) {
    for (const path of walk(framework, folder, (inner) => /\/__pycache__$/.test(inner)))
      if (isFile(join(framework, path))) feed(hash.update(`${path}\0`), join(framework, path));
  }
  return `sha256:${hash.digest('hex')}`;
}

/** A file as a snapshot has it, or undefined if there is none. */
export function entryOf(file: string): string | undefined {
  try {
    const stat = lstatSync(file);
    const hash = createHash('sha256');
    if (stat.isFile()) feed(hash, file);
    else hash.update(stat.isSymbolicLink() ? `\0link ${readlinkSync(file)}` : '\0no file');
    return `${(stat.mode & 0o777).toString(8)} ${hash.digest().toString('base64url', 0, 16)}`;
  } catch (error) {
    if (isMissing(error)) return undefined;
    if (errnoOf(error) === 'EACCES') return '0 unreadable';
    throw error;
  }
}

const filesOf = (root: string, leftOut: string[]): Iterable<string> =>
  isDirectory(root) ? walk(root, '', (path) => isCache(path) || leftOut.includes(path)) : [];

/** The files below `root` whose paths begin with a text, which may end within a name. */
export function filesStartingWith(root: string, prefix: string): string[] {
  const folder = prefix.slice(0, Math.max(0, prefix.lastIndexOf('/')));
  if (!isDirectory(join(root, folder))) return [];
  return [...walk(root, folder, (path) => isCache(path) || !path.startsWith(prefix))];
}

export function snapshotOf(root: string, leftOut: string[] = []): Snapshot {
  return Object.fromEntries(Array.from(filesOf(root, leftOut), (path) => [path, entryOf(join(root, path)) ?? '']));
}

export interface Change {
  path: string;
  how: string;
}

export async function changesIn(root: string, baseline: Snapshot, leftOut: string[] = []): Promise<Change[]> {
  const changes: Change[] = [];
  let known = 0;
  for (const path of filesOf(root, leftOut)) {
    const isKnown = Object.hasOwn(baseline, path);
    const how = isKnown ? changeOf(baseline[path], entryOf(join(root, path))) : 'is new';
    if (how) changes.push({ path, how });
    // Git works beside this, and its next command must get its turn.
    if (isKnown && ++known % 200 === 0) await breathe();
  }
  const paths = Object.keys(baseline);
  if (known === paths.length) return changes;
  const present = new Set(filesOf(root, leftOut));
  return [...changes, ...paths.filter((path) => !present.has(path)).map((path) => ({ path, how: 'is gone' }))];
}
