import { E2eError } from '../../domain/errors.js';
import { answerSchema } from '../../domain/execution.js';
import { MOST_SECONDS } from '../../domain/limits.js';
import { CHORES, type Chore, found, type Look, MOST_LOSSES } from '../../domain/protocol.js';
import { isBuilt } from '../campaign/builds.js';
import type { Execution } from '../executions/execution.js';
import { readRecord } from '../files/json.js';
import { packageFile } from '../files/package.js';
import { readExcerpt } from '../files/paths.js';
import { type JobPlan, jobOf, lookAtJob } from '../jobs/start.js';
import { endJob } from '../jobs/stop.js';
import type { Watch } from '../jobs/watcher.js';

function secondsFor({ record: { request } }: Execution): number {
  if (request.command.startsWith('campaign')) return MOST_SECONDS;
  // A grade may take two runs of the tests, each with its set-up.
  return 3600 + (request.command === 'grade' ? 4 * request.grading.timeout : 0);
}

/** Has a chore done, and takes what it printed as the execution's answer. */
export async function runChore(
  execution: Execution,
  { chore, attempt }: { chore: Chore; attempt: number },
  watch: Watch,
): Promise<Look<'done' | 'again'>> {
  if (chore === 'build' && isBuilt(execution)) return found('done');
  const job = jobOf(execution, `${chore}-${attempt}`);
  const plan = (): JobPlan => {
    execution.report({ step: CHORES[chore], costUsd: execution.progress()?.costUsd });
    return {
      argv: [process.execPath, packageFile('dist/chore.cjs'), execution.home, execution.id, chore],
      cwd: '/',
      env: { NODE_OPTIONS: null },
      deadlineSeconds: secondsFor(execution),
    };
  };
  const end = await lookAtJob(execution, job, plan, watch);
  if (end === null) return { pending: true };
  const answer = end.state === 'exited' && end.exit.status === 0 ? readRecord(job.file('stdout'), answerSchema) : null;
  if (answer === null) {
    await endJob(job);
    const isOverdue = job.stopReason() === 'deadline';
    if (attempt <= MOST_LOSSES && !isOverdue) return found('again');
    const fate = isOverdue ? `was stopped after ${secondsFor(execution)} seconds` : `lost its process ${attempt} times`;
    throw new E2eError('step_lost', `The step "${CHORES[chore]}" ${fate}.`, {
      stderr: readExcerpt(job.file('stderr')),
    });
  }
  if ('error' in answer) throw E2eError.relay(answer.error);
  execution.saveAnswer(answer);
  return found('done');
}
