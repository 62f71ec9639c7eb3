// A test's judge, as a job. A trial and `rejudge` run it in this one way.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Test } from '../../domain/kinds/index.js';
import { found, type Poll } from '../../domain/protocol/protocol.js';
import { GRADE_SECONDS } from '../../domain/session/limits.js';
import { JUDGE_LOST, judgeVerdict } from '../../domain/verdicts/judge.js';
import type { TrialVerdict } from '../../domain/verdicts/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Job } from '../../engine/jobs/job.js';
import { retryLostJob } from '../../engine/jobs/retry.js';
import { type JobPlan, jobOf, jobsOf, pollJob, startQuickJob } from '../../engine/jobs/start.js';
import { endJob } from '../../engine/jobs/stop.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { readExcerpt } from '../../system/files/paths.js';
import { projectOf, testVerdict } from './trial.js';

/** Null while it runs. */
async function pollJudge(
  execution: Execution,
  job: Job,
  { test, directory }: { test: Test; directory: string },
  watch: Watch,
): Promise<'lost' | 'exited' | null> {
  const { judge, judgeTimeout = GRADE_SECONDS } = test;
  if (judge === undefined) throw new Error(`the test ${test.name} has no judge`);
  const plan = (): JobPlan => ({ argv: judge, cwd: projectOf(test, directory), deadlineSeconds: judgeTimeout });
  await startQuickJob(execution, job, plan);
  const end = await pollJob(execution, job, plan, watch);
  if (end !== null) await endJob(job);
  return end?.state ?? null;
}

/** Null if it did not get to its end. */
function verdictOfJob(job: Job | undefined): TrialVerdict | null {
  const end = job?.state();
  if (!job || end?.state !== 'exited' || end.exit.stopped === 'cancel') return null;
  const said = end.exit.refusal ?? `${readExcerpt(job.file('stdout'))}${readExcerpt(job.file('stderr'))}`;
  return judgeVerdict(end.exit.status, said, end.exit.stopped === 'deadline');
}

export async function runJudge(
  trial: Execution,
  { attempt }: { attempt: number },
  watch: Watch,
): Promise<Poll<'done' | 'again'>> {
  if (trial.part('test')?.isOpen !== false) throw new Error(`${trial.id} has nothing to judge`);
  if (testVerdict(trial)?.status !== 'passed') return found('done');
  const end = await pollJudge(trial, jobOf(trial, `judge-${attempt}`), trial.request('trial'), watch);
  if (end === null) return { pending: true };
  return found(end === 'lost' ? retryLostJob(attempt, () => 'done' as const) : 'done');
}

export const judgedVerdict = (trial: Execution): TrialVerdict | null =>
  verdictOfJob(jobsOf(trial).findLast(({ marker }) => /\/judge-\d+$/.test(marker)));

/** For a chore, which may wait. */
export async function awaitJudge(
  execution: Execution,
  name: string,
  test: Test,
  directory: string,
): Promise<TrialVerdict> {
  for (let attempt = 1; ; attempt += 1) {
    const job = jobOf(execution, `judge-${name}-${attempt}`);
    while ((await pollJudge(execution, job, { test, directory }, () => {})) === null) await sleep(20);
    const verdict = verdictOfJob(job) ?? retryLostJob(attempt, () => JUDGE_LOST);
    if (verdict !== 'again') return verdict;
  }
}
