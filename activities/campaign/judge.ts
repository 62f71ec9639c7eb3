// A test's judge, as a job. A trial and `rejudge` run it in this one way.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Test } from '../../domain/kinds/index.js';
import { GRADE_SECONDS } from '../../domain/limits.js';
import { found, type Look, MOST_LOSSES } from '../../domain/protocol.js';
import type { TrialVerdict } from '../../domain/trial.js';
import { noVerdict } from '../../domain/verdicts/checks.js';
import { JUDGE_NOT_RUN, judgeVerdict } from '../../domain/verdicts/judge.js';
import type { Execution } from '../executions/execution.js';
import { readExcerpt } from '../files/paths.js';
import type { Job } from '../jobs/job.js';
import { type JobPlan, jobOf, jobsOf, lookAtJob } from '../jobs/start.js';
import { endJob } from '../jobs/stop.js';
import type { Watch } from '../jobs/watcher.js';
import { projectOf, testVerdict } from './trial.js';

/** Null while it runs. */
async function lookAtJudge(
  execution: Execution,
  job: Job,
  { test, directory }: { test: Test; directory: string },
  watch: Watch,
): Promise<'lost' | 'exited' | null> {
  const { judge, judgeTimeout = GRADE_SECONDS } = test;
  if (judge === undefined) throw new Error(`the test ${test.name} has no judge`);
  const plan = (): JobPlan => ({ argv: judge, cwd: projectOf(test, directory), deadlineSeconds: judgeTimeout });
  const end = await lookAtJob(execution, job, plan, watch);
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

export const JUDGE_LOST = noVerdict(JUDGE_NOT_RUN, 'The judge kept losing its process.');

export async function runJudge(
  trial: Execution,
  { attempt }: { attempt: number },
  watch: Watch,
): Promise<Look<'done' | 'again'>> {
  if (trial.part('test')?.isOpen !== false) throw new Error(`${trial.id} has nothing to judge`);
  if (testVerdict(trial)?.status !== 'passed') return found('done');
  const end = await lookAtJudge(trial, jobOf(trial, `judge-${attempt}`), trial.request('trial'), watch);
  return end === null ? { pending: true } : found(end === 'lost' && attempt <= MOST_LOSSES ? 'again' : 'done');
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
  for (let attempt = 1; attempt <= MOST_LOSSES + 1; attempt += 1) {
    const job = jobOf(execution, `judge-${name}-${attempt}`);
    while ((await lookAtJudge(execution, job, { test, directory }, () => {})) === null) await sleep(20);
    const verdict = verdictOfJob(job);
    if (verdict) return verdict;
  }
  return JUDGE_LOST;
}
