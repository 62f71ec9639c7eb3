import { existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { E2eError, isDiskFull, messageOf } from '../../domain/common/errors.js';
import { exists, isInside, namesIn } from '../../system/files/paths.js';

/** Where our logs go. */
export const logsOf = (project: string): string => join(project, '.concorde/runs/e2e');

/** Makes a folder for logs. Git ignores the project's even without Concorde, so no session commits or cleans it. */
export function makeLogs(project: string, umask: number, folder = logsOf(project)): void {
  const ignore = join(logsOf(project), '.gitignore');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o777 & ~umask });
    if (isInside(folder, logsOf(project)) && !existsSync(ignore)) writeFileSync(ignore, '*\n');
  } catch (error) {
    if (isDiskFull(error)) throw error;
    throw new E2eError(
      'invalid_input',
      `The logs cannot be kept in ${folder} (${messageOf(error)}). Make the project writable there.`,
    );
  }
}

/** A folder for a new record, which no earlier one has. */
export function freshFolder(...segments: string[]): string {
  const named = join(...segments);
  let folder = named;
  for (let suffix = 2; exists(folder); suffix += 1) folder = `${named}-${suffix}`;
  return folder;
}

/** A session must not find the links to the logs of earlier grades, which show the hidden tests. */
export function hideGradeLogs(project: string): void {
  for (const name of namesIn(logsOf(project)).filter((entry) => entry.startsWith('grade-'))) {
    const link = join(logsOf(project), name);
    if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(link, { force: true });
  }
}
