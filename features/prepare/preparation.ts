// The steps of `prepare`, and of a plain clone.

import type { RequestOf } from '../../domain/executions/request.js';
import type { Execution } from '../../engine/executions/execution.js';
import { awaitsFetch } from './directory.js';
import type { Preparation } from './run-step.js';
import { cloneSteps, prepareSteps } from './steps.js';
import { noteStopped } from './stopped.js';

const stoppedUnlessUnfetched = (request: RequestOf<'prepare' | 'clone'>) => (): void => {
  if (!awaitsFetch(request)) noteStopped(request.project);
};

export function projectPreparation(execution: Execution): Preparation {
  const request = execution.request('prepare');
  return {
    project: request.project,
    steps: { ...prepareSteps(request, execution.environment()), ...(request.bare && { 'task-open': null }) },
    onStopped: stoppedUnlessUnfetched(request),
  };
}

export function clonePreparation(execution: Execution): Preparation {
  const request = execution.request('clone');
  return {
    project: request.project,
    steps: cloneSteps(request, execution.environment()),
    onStopped: stoppedUnlessUnfetched(request),
  };
}
