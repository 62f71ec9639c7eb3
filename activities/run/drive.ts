import { wasKilled } from '../../domain/blame.js';
import { E2eError } from '../../domain/errors.js';
import { found, type Look, MOST_LOSSES } from '../../domain/protocol.js';
import { driverOf } from '../concorde/checkout.js';
import { driverInput, scriptError } from '../concorde/driver.js';
import { storeOf } from '../concorde/project.js';
import { RUNNER_FILES } from '../concorde/run-store.js';
import type { Execution } from '../executions/execution.js';
import { readExcerpt } from '../files/paths.js';
import { type JobPlan, jobOf, lookAtJob } from '../jobs/start.js';
import { cancelJobs } from '../jobs/stop.js';
import type { Watch } from '../jobs/watcher.js';
import { couldNotStart } from '../processes/failure.js';
import { argsForRelaunch, runLog, setAside } from './baseline.js';

/** Runs the workflow through the driver. A lost driver is safe to launch again: Concorde repeats no step that it recorded. */
export async function drive(
  execution: Execution,
  { attempt }: { attempt: number },
  watch: Watch,
): Promise<Look<'done' | 'again'>> {
  const request = execution.request('run');
  const { worktree, limits } = request;
  const log = runLog(request);
  const argv: JobPlan['argv'] = ['node', driverOf(request.checkout ?? '')];
  const job = jobOf(execution, `driver-${attempt}`);
  const plan = (): JobPlan => {
    setAside(log);
    execution.report({ step: 'The driver at work', store: storeOf(request.project) });
    const stdin = { text: driverInput(request, argsForRelaunch(execution)) };
    return { argv, cwd: worktree, stdin, stdout: log, deadlineSeconds: limits.timeout, spare: RUNNER_FILES };
  };
  const end = await lookAtJob(execution, job, plan, watch);
  if (end === null) return { pending: true };

  const failed = (why: string, stopped?: 'lost' | 'timeout' | 'killed'): E2eError =>
    new E2eError('run_failed', why, { stderr: readExcerpt(job.file('stderr')), log, stopped });
  if (end.state === 'lost') {
    if (attempt <= MOST_LOSSES) return found('again');
    throw failed(
      `The driver lost its process ${attempt} times. Find what kills it; the same command then goes on from the recorded steps.`,
      'lost',
    );
  }
  const { status, refusal, stopped } = end.exit;
  if (status === null) throw couldNotStart(argv, worktree, refusal ?? '');
  if (stopped === 'deadline') {
    await cancelJobs([job], execution.id);
    throw failed(`The driver and its runs were stopped at --timeout, after ${limits.timeout} seconds.`, 'timeout');
  }
  if (wasKilled(status))
    throw failed(
      `The driver was killed from outside (status ${status}). The same command goes on from the recorded steps.`,
      'killed',
    );
  if (status !== 0) throw failed(`The driver exited with status ${status}. See \`stderr\`.`);
  const thrown = scriptError(log);
  if (thrown !== null) throw failed(`The workflow's script threw: ${thrown.slice(0, 1000)}`);
  return found('done');
}
