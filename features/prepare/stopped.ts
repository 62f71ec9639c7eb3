// A preparation that was stopped by something that the user can mend. Its directory stays for reading, and gives way
// to the next preparation unless somebody has worked in it.
import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { exists, isDirectory, namesIn } from '../../system/files/paths.js';

/** It is empty, so that it fits on a full disk. */
const MARK = '.concorde-e2e-stopped';

export function noteStopped(directory: string): void {
  try {
    writeFileSync(join(directory, MARK), '');
  } catch {
    // The failure that led here is the one to report. Without the mark, the directory is only kept.
  }
}

/** What is moved or copied here may keep its mtime, but not its ctime. */
function hasFileNewerThan(time: number, folder: string): boolean {
  return namesIn(folder).some((name) => {
    const stat = lstatSync(join(folder, name));
    const wasBroughtIn = stat.ctimeMs > time && stat.mtimeMs <= time;
    if (stat.isDirectory()) return wasBroughtIn || hasFileNewerThan(time, join(folder, name));
    // Even `git status` writes the index.
    return stat.ctimeMs > time && !(name === 'index' && basename(folder) === '.git');
  });
}

export const isReplaceable = (directory: string): boolean =>
  isDirectory(directory) &&
  exists(join(directory, MARK)) &&
  !hasFileNewerThan(lstatSync(join(directory, MARK)).mtimeMs, directory);

/** The mark goes last, so that this can be repeated. */
export function removeIfReplaceable(directory: string): void {
  if (!isReplaceable(directory)) return;
  for (const name of namesIn(directory)) if (name !== MARK) rmSync(join(directory, name), { recursive: true });
  rmSync(directory, { recursive: true });
}
