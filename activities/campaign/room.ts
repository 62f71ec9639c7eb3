// A single command waits for room on a full disk. A trial ends instead, so that its campaign can tell why it stands still.
import { E2eError } from '../../domain/errors.js';
import type { Execution } from '../executions/execution.js';
import { hasRoom, ROOM_TO_GO_ON } from '../files/disk.js';

/** Null unless the execution is a trial, or a part of one. */
function trialDirectoryOf(execution: Execution): string | null {
  const { request } = execution.record;
  if (request.command === 'trial') return request.directory;
  return /^(campaign|worker)-/.test(execution.id) ? execution.project : null;
}

/** Without room under our home, nothing could be recorded, so the trial waits like any other command. */
export function isTrialOutOfRoom(execution: Execution): boolean {
  const directory = trialDirectoryOf(execution);
  return directory !== null && !hasRoom(directory, ROOM_TO_GO_ON) && hasRoom(execution.home, ROOM_TO_GO_ON);
}

export const outOfRoom = (execution: Execution): E2eError | null =>
  isTrialOutOfRoom(execution)
    ? new E2eError('disk_full', `The disk that holds ${trialDirectoryOf(execution)} is full. Free some space.`)
    : null;
