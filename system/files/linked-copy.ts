// Copies of a large folder that take next to no time or room, and through which the folder itself cannot be changed.
// A copy's files are hard links into a pool. A file of the pool that was written to is replaced for the next copy.
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { errnoOf } from '../../domain/common/errors.js';

export interface Pool {
  folder: string;
  /** Whether its files are read-only, so that no copy changes another's by accident. */
  isReadOnly: boolean;
}

/** Python checks a compiled file against the second in which its source last changed. */
function copyWithTime(from: string, to: string, mode: number, seconds: number): void {
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  chmodSync(to, mode);
  utimesSync(to, seconds, seconds);
}

function linkFile(from: string, to: string, pool: Pool): void {
  const { ino, size, mtimeMs, mode: own } = lstatSync(from);
  const [seconds, mode] = [Math.floor(mtimeMs / 1000), pool.isReadOnly ? own & ~0o222 : own];
  // Empty files are the ones that people fill, and cost no room.
  if (size === 0) {
    copyWithTime(from, to, own, seconds);
    return;
  }
  const pooled = join(pool.folder, `${ino}-${size}-${mtimeMs}`);
  const found = lstatSync(pooled, { throwIfNoEntry: false });
  if (found?.size !== size || found.mtimeMs !== seconds * 1000 || found.mode !== mode) {
    const draft = `${pooled}.${randomBytes(6).toString('hex')}`;
    copyWithTime(from, draft, mode, seconds);
    renameSync(draft, pooled);
  }
  try {
    linkSync(pooled, to);
  } catch (error) {
    // Another file system, one without hard links, or a pool whose file another process has just replaced.
    if (!['EXDEV', 'EPERM', 'EMLINK', 'ENOENT'].includes(errnoOf(error) ?? '')) throw error;
    copyWithTime(from, to, own, seconds);
  }
}

export function linkedCopy(from: string, to: string, pool: Pool): void {
  mkdirSync(pool.folder, { recursive: true });
  const copy = (source: string, target: string): void => {
    mkdirSync(target, { recursive: true });
    for (const entry of readdirSync(source, { withFileTypes: true })) {
      const paths = [`${source}/${entry.name}`, `${target}/${entry.name}`] as const;
      if (entry.isDirectory()) copy(...paths);
      else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(paths[0]), paths[1]);
      else linkFile(...paths, pool);
    }
  };
  copy(from, to);
}
