// Follows a failed step's error chain down to its root cause.

import { runsOfTask } from '../../adapters/concorde/run-store.js';
import { workOf } from '../../adapters/concorde/work.js';
import { type FailedStep, type Finding, findingOf } from '../../domain/diagnosis/diagnosis.js';

/** The run's own error comes first: of a lost run, the workflow says only that it was lost. */
export function findingAt(project: string, task: string, { key, run, error }: FailedStep): Finding | null {
  const { workers, failedRuns } = workOf(runsOfTask(project, task).filter(({ id }) => id === run));
  const [failed] = failedRuns;
  const chain = failed?.error ?? error;
  return chain && findingOf(key, chain, workers, failed?.evidence);
}
