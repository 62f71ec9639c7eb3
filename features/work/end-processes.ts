// Ends what an execution left running.
import { endWorkersWithoutRunner } from '../../adapters/concorde/end-workers.js';
import type { Execution } from '../../engine/executions/execution.js';
import { cancelAllJobs } from '../../engine/jobs/start.js';
import { workIn } from './runs.js';

export const endLostWorkers = (execution: Execution): Promise<void> =>
  endWorkersWithoutRunner(workIn(execution).workers);

/** Ends all that an execution and its parts started: jobs, detached runs, and workers that have outlived their run. */
export async function endAllProcesses(execution: Execution): Promise<void> {
  await cancelAllJobs(execution);
  await endLostWorkers(execution);
}
