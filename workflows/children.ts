// Child workflows and new histories that no cancel can slip past.

import {
  CancellationScope,
  type ChildWorkflowOptions,
  continueAsNew,
  getExternalWorkflowHandle,
  isCancellation,
  patched,
  startChild,
  TemporalFailure,
  type Workflow,
  type WorkflowResultType,
} from '@temporalio/workflow';
import type { WorkflowName } from '../domain/protocol/protocol.js';
import { WORKFLOW_TASK_TIMEOUT } from '../domain/protocol/protocol.js';

async function cancelAgain(workflowId: string): Promise<void> {
  try {
    await CancellationScope.nonCancellable(() => getExternalWorkflowHandle(workflowId).cancel());
  } catch (error) {
    // The child has ended meanwhile.
    if (!(error instanceof TemporalFailure)) throw error;
  }
}

/** Runs a child to its end. The server drops a cancel for a child that it has yet to start, so that one is sent again. */
export async function executeCancellableChild<W extends Workflow>(
  type: W | WorkflowName,
  args: Parameters<W>,
  options: ChildWorkflowOptions,
): Promise<WorkflowResultType<W>> {
  const name = typeof type === 'string' ? type : type.name;
  const child = await startChild<Workflow>(name, { ...options, args, workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT });
  const scope = CancellationScope.current();
  if (scope.consideredCancelled && patched('cancel-started-child')) await cancelAgain(child.workflowId);
  try {
    return await child.result();
  } catch (error) {
    // A child that was failing already does not turn the cancel into a failure.
    if (scope.consideredCancelled && !isCancellation(error) && patched('cancel-over-failure'))
      await scope.cancelRequested;
    throw error;
  }
}

/** Goes on in a new history, unless this one was cancelled: the new one would not know of that. */
export async function continueAsNewUnlessCancelled<W extends Workflow>(...args: Parameters<W>): Promise<never> {
  const scope = CancellationScope.current();
  if (scope.consideredCancelled && patched('cancel-before-new-history')) await scope.cancelRequested;
  return continueAsNew<W>(...args);
}
