import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { E2eError, errnoOf, isDiskFull, messageOf } from '../../domain/common/errors.js';
import { pretty } from '../../domain/common/json.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Execution } from '../../engine/executions/execution.js';
import { claimRecord, readText, writeRecord } from '../../system/files/json.js';
import { exists, namesIn } from '../../system/files/paths.js';
import { isReplaceable, removeIfReplaceable } from './stopped.js';

/** In a project from its making until its revision is fetched. */
const pendingFile = (project: string): string => join(project, '.git/concorde-e2e-pending.json');

const pendingRecord = ({ repository, revision }: RequestOf<'prepare' | 'clone'>): unknown => ({ repository, revision });

export const projectExists = (project: string): E2eError =>
  new E2eError('project_exists', `${project} exists already. Remove it, or choose another --name.`);

/** The directory is what a failed fetch of this very revision left, and holds nothing that could be lost. */
export function awaitsFetch(request: RequestOf<'prepare' | 'clone'>): boolean {
  const { project } = request;
  return readText(pendingFile(project)) === pretty(pendingRecord(request)) && namesIn(project).length === 1;
}

export function requireFree(request: RequestOf<'prepare' | 'clone'>): void {
  const { project } = request;
  if (exists(project) && !awaitsFetch(request) && !isReplaceable(project)) throw projectExists(project);
}

export const noteFetched = (project: string): void => rmSync(pendingFile(project), { force: true });

/** Makes `inner` in a directory that must be free. From then on that is this execution's, also for a second attempt. */
export function claimDirectory(execution: Execution, directory: string, isFree: boolean, inner: string): boolean {
  if (isFree) claimRecord(execution.file('project.json'), { project: directory });
  if (!exists(execution.file('project.json'))) return false;
  try {
    mkdirSync(inner, { recursive: true, mode: 0o777 & ~execution.record.umask });
    return true;
  } catch (error) {
    if (isDiskFull(error) || errnoOf(error) === undefined) throw error;
    const advice = 'Set CONCORDE_E2E_ROOT to a directory that you can write to.';
    throw new E2eError('invalid_input', `${directory} cannot be made (${messageOf(error)}). ${advice}`);
  }
}

export function createProject(execution: Execution): void {
  const request = execution.request('prepare', 'clone');
  const { project } = request;
  removeIfReplaceable(project);
  if (!claimDirectory(execution, project, !exists(project) || awaitsFetch(request), dirname(pendingFile(project))))
    throw projectExists(project);
  if (namesIn(project).length === 1) writeRecord(pendingFile(project), pendingRecord(request));
}
