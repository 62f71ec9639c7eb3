import { answerSchema } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import { CHORES, type Chore, found, type Poll } from '../../domain/protocol/protocol.js';
import { readIntact } from '../../system/files/json.js';
import { packageFile } from '../../system/files/package.js';
import { readExcerpt } from '../../system/files/paths.js';
import type { Execution } from '../executions/execution.js';
import { retryLostJob } from '../jobs/retry.js';
import { type JobPlan, jobOf, pollJob } from '../jobs/start.js';
import { endJob } from '../jobs/stop.js';
import type { Watch } from '../jobs/watcher.js';
import type { HookTable } from './hooks.js';
import { hooksOf } from './hooks.js';

export const CHORE_SECONDS = 3600;

/** Has a chore done, and takes what it printed as the execution's answer. */
export async function runChore(
  table: HookTable,
  execution: Execution,
  { chore, attempt }: { chore: Chore; attempt: number },
  watch: Watch,
): Promise<Poll<'done' | 'again'>> {
  const hooks = hooksOf(table, execution);
  if (hooks.isChoreDone?.(execution, chore)) return found('done');
  const seconds = hooks.choreSeconds?.(execution) ?? CHORE_SECONDS;
  const job = jobOf(execution, `${chore}-${attempt}`);
  const plan = (): JobPlan => {
    execution.report({ step: CHORES[chore], costUsd: execution.progress()?.costUsd });
    return {
      argv: [process.execPath, packageFile('dist/chore.cjs'), execution.home, execution.id, chore],
      cwd: '/',
      env: { NODE_OPTIONS: null },
      deadlineSeconds: seconds,
    };
  };
  const end = await pollJob(execution, job, plan, watch);
  if (end === null) return { pending: true };
  const answer = end.state === 'exited' && end.exit.status === 0 ? readIntact(job.file('stdout'), answerSchema) : null;
  if (answer === null) {
    await endJob(job);
    const giveUp = (fate: string): never => {
      throw new E2eError('step_lost', `The step "${CHORES[chore]}" ${fate}.`, {
        stderr: readExcerpt(job.file('stderr')),
      });
    };
    return job.stopReason() === 'deadline'
      ? giveUp(`was stopped after ${seconds} seconds`)
      : found(retryLostJob(attempt, giveUp));
  }
  if ('error' in answer) throw E2eError.relay(answer.error);
  execution.saveAnswer(answer);
  return found('done');
}
