import { driverOf } from '../../adapters/concorde/checkout.js';
import { driverInput, scriptError } from '../../adapters/concorde/driver.js';
import { runStoreOf } from '../../adapters/concorde/project.js';
import { RUNNER_FILES } from '../../adapters/concorde/run-store.js';
import { E2eError } from '../../domain/common/errors.js';
import { wasKilled } from '../../domain/concorde/blame.js';
import { found, type Poll } from '../../domain/protocol/protocol.js';
import type { Execution } from '../../engine/executions/execution.js';
import { retryLostJob } from '../../engine/jobs/retry.js';
import { type JobPlan, jobOf, pollJob } from '../../engine/jobs/start.js';
import { cancelJobs } from '../../engine/jobs/stop.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { readExcerpt } from '../../system/files/paths.js';
import { couldNotStart } from '../../system/processes/failure.js';
import { argsForRelaunch, runLog, setAside } from '../work/baseline.js';

/** Runs the workflow through the driver. A lost driver is safe to launch again: Concorde repeats no step that it recorded. */
export async function drive(
  execution: Execution,
  { attempt }: { attempt: number },
  watch: Watch,
): Promise<Poll<'done' | 'again'>> {
  const request = execution.request('run');
  const { worktree, limits } = request;
  const log = runLog(request);
  const argv: JobPlan['argv'] = ['node', driverOf(request.checkout ?? '')];
  const job = jobOf(execution, `driver-${attempt}`);
  const plan = (): JobPlan => {
    setAside(log);
    execution.report({ step: 'The driver at work', store: runStoreOf(request.project) });
    const stdin = { text: driverInput(request, argsForRelaunch(execution)) };
    return { argv, cwd: worktree, stdin, stdout: log, deadlineSeconds: limits.timeout, spare: RUNNER_FILES };
  };
  const end = await pollJob(execution, job, plan, watch);
  if (end === null) return { pending: true };

  const failed = (why: string, stopped?: 'lost' | 'timeout' | 'killed'): E2eError =>
    new E2eError('run_failed', why, { stderr: readExcerpt(job.file('stderr')), log, stopped });
  if (end.state === 'lost') {
    return found(
      retryLostJob(attempt, (fate) => {
        throw failed(
          `The driver ${fate}. Find what kills it; the same command then goes on from the recorded steps.`,
          'lost',
        );
      }),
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
