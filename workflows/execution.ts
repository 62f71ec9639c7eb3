import {
  CancellationScope,
  isCancellation,
  setCurrentDetails,
  TemporalFailure,
  TerminatedFailure,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { Ending } from '../domain/executions/execution.js';
import { isWithin, type Ref, SEARCH_ATTRIBUTES } from '../domain/protocol/protocol.js';
import { step } from './steps.js';

export interface Closed {
  outcome: string;
}

/** Also gives the ending that the execution's result has. Older histories lack it. */
async function close({ id }: Ref, ending: Ending, cause?: string): Promise<Closed & { ending?: Ending }> {
  const summary = ending === 'completed' ? 'Keep the result and free the project' : `Clean up: ${ending}`;
  const closed = await CancellationScope.nonCancellable(() => step(summary, 'closeExecution', { id, ending, cause }));
  setCurrentDetails(`Ended: ${closed.outcome}`);
  // A service that would not register our attributes was given none at the start, and would refuse this one.
  if (
    workflowInfo()
      .typedSearchAttributes.getAll()
      .some(({ key }) => key.name === SEARCH_ATTRIBUTES.command)
  ) {
    upsertSearchAttributes([{ key: { name: SEARCH_ATTRIBUTES.outcome, type: 'KEYWORD' }, value: closed.outcome }]);
  }
  return closed;
}

/** Runs a command's steps, and closes its execution however they end. */
export async function asExecution(ref: Ref, steps: () => Promise<unknown>): Promise<Closed> {
  try {
    await steps();
  } catch (error) {
    // Anything else is a fault of this code. The workflow then waits, with nothing lost, for a build without it.
    if (!(error instanceof TemporalFailure)) throw error;
    const ending = isCancellation(error)
      ? 'cancelled'
      : error.cause instanceof TerminatedFailure
        ? 'terminated'
        : 'failed';
    const closed = await close(ref, ending, error.cause?.message ?? error.message);
    // The execution's own workflow has repeated a local step, which was refused since the execution had completed.
    const isOwn = isWithin(ref.id, workflowInfo().workflowId);
    if (isOwn && ending === 'failed' && closed.ending === 'completed') return { outcome: closed.outcome };
    throw error;
  }
  return { outcome: (await close(ref, 'completed')).outcome };
}
