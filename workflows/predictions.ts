import { setCurrentDetails } from '@temporalio/workflow';
import { predictionParts, type Ref } from '../domain/protocol/protocol.js';
import { executeCancellableChild } from './children.js';
import { asExecution, type Closed } from './execution.js';
import { inLanes } from './lanes.js';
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
    await inLanes(count, lanes, (number) => {
      const summary = `Prediction ${number} of ${count}`;
      setCurrentDetails(summary);
      return executeCancellableChild(gradePrediction, [{ id, fetches, number }], {
        workflowId: `${id}/prediction-${number}`,
        staticSummary: summary,
      });
    });
    await doChore({ id }, 'predictions-record');
  });
}
