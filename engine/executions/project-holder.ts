import { join } from 'node:path';
import { withLockFolder } from '../../system/files/lock-folder.js';
import { Execution } from './execution.js';

/** The open execution that holds a project. The hold is no file of its own, so none can be left behind. */
export function projectHolder(home: string, project: string | null): Execution | null {
  if (project === null) return null;
  return Execution.allOpen(home).find((execution) => execution.record.lease === project) ?? null;
}

/** Runs a short change to the set of open executions, one process at a time. */
export function withExecutionsLocked<T>(home: string, change: () => T): Promise<T> {
  return withLockFolder(join(home, 'leases'), 5000, change);
}
