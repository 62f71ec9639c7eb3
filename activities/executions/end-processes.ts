import { endLostWorkers } from '../concorde/end-workers.js';
import { cancelAllJobs } from '../jobs/start.js';
import type { Execution } from './execution.js';

/** Ends all that an execution and its parts started: jobs, detached runs, and workers that have outlived their run. */
export async function endAllProcesses(execution: Execution): Promise<void> {
  await cancelAllJobs(execution);
  await endLostWorkers(execution);
}
