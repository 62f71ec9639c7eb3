import { CancellationScope, setCurrentDetails } from '@temporalio/workflow';
import { predictionParts, type Ref } from '../domain/protocol/protocol.js';
import { executeCancellableChild } from './children.js';
import { asExecution, type Closed } from './execution.js';
import { runPart } from './parts.js';
import { doChore } from './steps.js';

interface Fetching extends Ref {
  /** No project is given. */
  fetches: boolean;
}

/** It is a child, so that the history of the whole file stays short. */
export async function gradePrediction({ id, fetches, number }: Fetching & { number: number }): Promise<void> {
  const { fetch, grade } = predictionParts(number);
  if (fetches && !(await runPart({ id }, fetch, 'Fetch the base commit'))) return;
  await runPart({ id }, grade, 'Grade the patch');
}

export function gradePredictions({
  id,
  fetches,
  count,
  lanes,
}: Fetching & { count: number; lanes: number }): Promise<Closed> {
  return asExecution({ id }, async () => {
    let taken = 0;
    const runLane = async (): Promise<void> => {
      while (taken < count) {
        taken += 1;
        const summary = `Prediction ${taken} of ${count}`;
        setCurrentDetails(summary);
        await executeCancellableChild(gradePrediction, [{ id, fetches, number: taken }], {
          workflowId: `${id}/prediction-${taken}`,
          staticSummary: summary,
        });
      }
    };
    const running = Array.from({ length: lanes }, runLane);
    await Promise.all(running).finally(() => {
      taken = count;
      // After a cancel, each grade first removes its worktree.
      return CancellationScope.current().consideredCancelled && Promise.allSettled(running);
    });
    await doChore({ id }, 'predictions-record');
  });
}
