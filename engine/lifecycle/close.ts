import { rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { type Answer, labelOf } from '../../domain/common/answer.js';
import { errnoOf, isDiskFull, isTransient } from '../../domain/common/errors.js';
import type { Ending, Result } from '../../domain/executions/execution.js';
import { resultSchema } from '../../domain/executions/execution.js';
import { claimRecord, readIntact, writeRecord } from '../../system/files/json.js';
import { exists } from '../../system/files/paths.js';
import type { Execution } from '../executions/execution.js';
import { serialized } from '../executions/queue.js';
import { cancelAllJobs, jobsOf } from '../jobs/start.js';
import { stopJob } from '../jobs/stop.js';
import { isCloser, requireNoOtherCloser } from './closer.js';
import type { CommandHooks, HookTable } from './hooks.js';
import { hooksOf } from './hooks.js';
import { logsOfJob, scrubLogs } from './scrub-logs.js';

function finalAnswer(execution: Execution, ending: Ending, cause: string): Answer {
  const { id } = execution;
  if (ending === 'cancelled' || ending === 'terminated') {
    return {
      error: { code: ending, detail: `${id} was ${ending}. Its processes are ended and its logs are kept.`, id },
    };
  }
  const answer = execution.answer();
  if (answer && 'error' in answer === (ending === 'failed')) return answer;
  return { error: { code: 'unexpected_error', detail: `The workflow of ${id} ended without an answer: ${cause}` } };
}

type Attempt = <T>(work: () => T, mayPass?: (error: unknown) => boolean) => Promise<T | undefined>;

/**
 * Neither a damaged record nor a project that cannot be written to may keep an execution open for ever. A fault is
 * waited out only if `mayPass` says so, and for a closer only a full disk is.
 */
function despiteFaults(hooks: CommandHooks, execution: Execution): Attempt {
  const isForced = isCloser(execution);
  return async (work, mayPass = isTransient) => {
    try {
      return await work();
    } catch (error) {
      if ((isForced ? isDiskFull : mayPass)(error) && !hooks.outOfSpace?.(execution)) throw error;
      console.error(`${execution.id} leaves something undone as it closes: ${error}`);
      return undefined;
    }
  };
}

/** What is published was paid for, so any failure of the system is waited out. */
const isOfSystem = (error: unknown): boolean => errnoOf(error) !== undefined;

/** After these, the runs that it leaves are ended too. */
const FATAL = ['cancelled', 'terminated', 'project_gone', 'disk_full', 'record_invalid'];

export interface Closure {
  ending: Ending;
  /** When the end was decided, if not now. */
  at?: number;
  /** What the workflow knows of a failure for which no activity left an error. */
  cause?: string;
}

/** Ends an execution however its workflow ended: its processes, its result, its environment and its hold on the project. Safe to repeat. */
export async function closeExecution(
  table: HookTable,
  execution: Execution,
  closure: Closure,
): Promise<{ outcome: string; ending: Ending }> {
  const hooks = hooksOf(table, execution);
  requireNoOtherCloser(execution);
  const attempt = despiteFaults(hooks, execution);
  let result = readIntact(execution.file('result.json'), resultSchema);
  if (result === null) {
    if (!exists(execution.environmentFile)) execution.raise('keys-lost');
    execution.mendEnvironment({});
    claimRecord(execution.file('closing.json'), { ending: closure.ending, at: closure.at ?? Date.now() });
    const ending = execution.closing()?.ending ?? closure.ending;
    const own = finalAnswer(execution, ending, closure.cause ?? 'no cause is known');
    const open = execution.parts().filter((part) => !exists(part.file('result.json')));
    await Promise.all(open.map((part) => closePart(table, part, ending)));
    if (FATAL.includes(labelOf(own)) || hooks.endsRuns?.(execution)) await cancelAllJobs(execution);
    else for (const job of jobsOf(execution)) if (job.state().state === 'running') await stopJob(job, 'cancel');
    await attempt(() => hooks.endOrphans?.(execution));
    if ('error' in own) for (const hook of hooks.onFailure ?? []) await attempt(() => hook(execution, own.error));
    await attempt(() => scrubLogs(jobsOf(execution).flatMap(logsOfJob), execution.redactor()));
    await attempt(() => scrubLogs(hooks.outputs?.(execution) ?? [], execution.redactor()));
    await attempt(() => hooks.cleanUp?.(execution));
    await attempt(() => rm(execution.scratch, { recursive: true, force: true }));
    const answer = (await attempt(() => hooks.publish?.(execution, own), isOfSystem)) ?? own;
    await attempt(() => hooks.afterEnd?.(execution, answer));
    result = { ending, endedAt: Date.now(), answer } satisfies Result;
    writeRecord(execution.file('result.json'), result);
  }
  rmSync(execution.file('answer.json'), { force: true });
  execution.dropEnvironment();
  return { outcome: labelOf(result.answer), ending: result.ending };
}

/** Closes a part whose own workflow will not. */
export const closePart = (table: HookTable, part: Execution, parentEnding?: Ending): Promise<unknown> =>
  serialized(part.id, () =>
    closeExecution(table, part, { ending: parentEnding === 'cancelled' ? 'cancelled' : 'terminated' }),
  );
