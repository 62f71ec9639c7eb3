import { CancellationScope, TemporalFailure } from '@temporalio/workflow';
import type { Launch, Ref } from '../domain/protocol/protocol.js';
import { executeCancellableChild } from './children.js';
import { type SessionInput, sessionStart } from './session.js';
import { hasLocalSteps, step } from './steps.js';

/** Its execution's own result says why it failed. */
function unlessCancelled(error: unknown): void {
  if (CancellationScope.current().consideredCancelled || !(error instanceof TemporalFailure)) throw error;
}

/** A trial has only the one session, whose own workflow would cost more than all its steps. */
async function runSessionHere(input: SessionInput): Promise<void> {
  const scope = CancellationScope.current();
  try {
    await sessionStart(input);
  } catch (error) {
    // A session that was failing already does not turn the cancel into a failure.
    if (scope.consideredCancelled && error instanceof TemporalFailure) await scope.cancelRequested;
    unlessCancelled(error);
  }
}

/** Runs a child workflow to its end. */
export async function runChild(
  { type, input, summary, queue }: Launch,
  parentClosePolicy?: 'REQUEST_CANCEL',
): Promise<void> {
  try {
    await executeCancellableChild(type, [input], {
      workflowId: input.id,
      taskQueue: queue,
      staticSummary: summary,
      parentClosePolicy,
    });
  } catch (error) {
    unlessCancelled(error);
  }
}

/** Runs another command as a part of this one. Says whether what came of it lets this one go on. */
export async function runPart({ id }: Ref, part: string, summary: string): Promise<boolean> {
  const launch = await step(summary, 'beginPart', { id, part });
  if (launch?.type === 'sessionStart' && hasLocalSteps()) await runSessionHere(launch.input as SessionInput);
  else if (launch !== null) await runChild(launch);
  return step(`${summary}: take its result`, 'endPart', { id, part });
}
