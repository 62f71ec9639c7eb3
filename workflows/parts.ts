import { CancellationScope, TemporalFailure } from '@temporalio/workflow';
import type { Launch, Ref } from '../domain/protocol/protocol.js';
import { executeCancellableChild } from './children.js';
import { step } from './steps.js';

/** Runs a child workflow to its end. Its execution's own result says why it failed. */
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
    if (CancellationScope.current().consideredCancelled || !(error instanceof TemporalFailure)) throw error;
  }
}

/** Runs another command as a part of this one, in a child workflow. Says whether what came of it lets this one go on. */
export async function runPart({ id }: Ref, part: string, summary: string): Promise<boolean> {
  const launch = await step(summary, 'beginPart', { id, part });
  if (launch !== null) await runChild(launch);
  return step(`${summary}: take its result`, 'endPart', { id, part });
}
