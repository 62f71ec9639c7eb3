// One of Concorde's commands as a job.

import { GIT_ENVIRONMENT } from '../../adapters/git/git.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Job } from '../../engine/jobs/job.js';
import { retryLostJob } from '../../engine/jobs/retry.js';
import { type JobPlan, jobsOf, pollJob } from '../../engine/jobs/start.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { readText } from '../../system/files/json.js';
import { readExcerpt } from '../../system/files/paths.js';
import { type CommandResult, couldNotStart } from '../../system/processes/failure.js';
import { isAlive } from '../../system/processes/proc.js';

/** Concorde's runs have no limit of ours but the longest that a keeper can wait. */
const NO_DEADLINE = 2 ** 31;

/** Null while it runs. `lost`: what it did shows only in Concorde's records. */
export async function pollCommand(
  execution: Execution,
  job: Job,
  command: Pick<JobPlan, 'argv' | 'cwd'>,
  watch: Watch,
): Promise<CommandResult | 'lost' | null> {
  // Concorde records what it does, so a command that has outlived its keeper is left to finish.
  const isOrphan = (): boolean => job.state().state === 'lost' && isAlive(job.child());
  if (isOrphan()) {
    watch({ name: job.marker, folders: [], isOver: () => !isOrphan() });
    return null;
  }
  const plan = (): JobPlan => ({ ...command, env: GIT_ENVIRONMENT, deadlineSeconds: NO_DEADLINE });
  const end = await pollJob(execution, job, plan, watch);
  if (end === null || execution.has('cancel')) return null;
  if (end.state === 'lost') return 'lost';
  const { argv, cwd } = job.spec() ?? command;
  const { status, refusal } = end.exit;
  if (status === null) throw couldNotStart(argv, cwd, refusal ?? '');
  if (status < 0) return 'lost';
  return { argv, cwd, status, stdout: readText(job.file('stdout')) ?? '', stderr: readExcerpt(job.file('stderr')) };
}

export function again(execution: Execution, step: string): 'again' {
  const losses = jobsOf(execution).filter((job) => {
    const end = job.state();
    return job.marker.startsWith(`${execution.id}/${step}-`) && (end.state !== 'exited' || (end.exit.status ?? 0) < 0);
  });
  return retryLostJob(losses.length, (fate) => {
    throw new E2eError('step_lost', `The step ${step} ${fate}. Find what kills it.`);
  });
}
