// A single command waits for room on a full disk. A trial ends instead, so that its campaign can tell why it stands still.
import { E2eError } from '../../domain/common/errors.js';
import type { Execution } from '../../engine/executions/execution.js';
import { hasSpace, MIN_SPACE_TO_CONTINUE } from '../../system/files/disk.js';

/** Null unless the execution is a trial, or a part of one. */
function trialDirectoryOf(execution: Execution): string | null {
  const { request } = execution.record;
  if (request.command === 'trial') return request.directory;
  return /^(campaign|worker)-/.test(execution.id) ? execution.project : null;
}

/** Without room under our home, nothing could be recorded, so the trial waits like any other command. */
function isTrialOutOfSpace(execution: Execution): boolean {
  const directory = trialDirectoryOf(execution);
  return (
    directory !== null && !hasSpace(directory, MIN_SPACE_TO_CONTINUE) && hasSpace(execution.home, MIN_SPACE_TO_CONTINUE)
  );
}

export const outOfSpace = (execution: Execution): E2eError | null =>
  isTrialOutOfSpace(execution)
    ? new E2eError('disk_full', `The disk that holds ${trialDirectoryOf(execution)} is full. Free some space.`)
    : null;
