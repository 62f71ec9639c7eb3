import { rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { type Answer, labelOf } from '../../domain/common/answer.js';
import { isDiskFull } from '../../domain/common/errors.js';
import type { Ending, Result } from '../../domain/executions/execution.js';
import { claimRecord, writeRecord } from '../../system/files/json.js';
import { isInside, modifiedAt } from '../../system/files/paths.js';
import { scrubFile } from '../../system/files/scrub.js';
import type { Execution } from '../executions/execution.js';
import { serialized } from '../executions/queue.js';
import { cancelAllJobs, jobsOf } from '../jobs/start.js';
import { stopJob } from '../jobs/stop.js';
import type { CommandHooks, HookTable } from './hooks.js';
import { hooksOf } from './hooks.js';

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

/** A program may print a credential that it was given. Output that stays under our home does not keep it. */
async function scrubOutput(execution: Execution): Promise<void> {
  const redact = execution.redactor();
  const logs = jobsOf(execution).flatMap((job) => [job.spec()?.stdout ?? [], job.spec()?.stderr ?? []].flat());
  for (const log of logs.filter((file) => isInside(file, execution.folder) && modifiedAt(file) !== null))
    await scrubFile(log, redact);
}

/** A project that cannot be written to must not keep its execution open for ever. */
async function cleanUp(hooks: CommandHooks, execution: Execution, answer: Answer): Promise<void> {
  await scrubOutput(execution);
  try {
    if ('error' in answer) for (const hook of hooks.onFailure ?? []) await hook(execution, answer.error);
    await hooks.cleanUp?.(execution);
    await rm(execution.scratch, { recursive: true, force: true });
  } catch (error) {
    if (isDiskFull(error) && !hooks.outOfSpace?.(execution)) throw error;
    console.error(`${execution.id} leaves its files in the project untidy: ${error}`);
  }
}

/** After these, the runs that it leaves are ended too. */
const FATAL = ['cancelled', 'terminated', 'project_gone', 'disk_full'];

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
): Promise<{ outcome: string }> {
  const hooks = hooksOf(table, execution);
  let result = execution.result();
  if (result === null) {
    claimRecord(execution.file('closing.json'), { ending: closure.ending, at: closure.at ?? Date.now() });
    const ending = execution.closing()?.ending ?? closure.ending;
    let answer = finalAnswer(execution, ending, closure.cause ?? 'no cause is known');
    const open = execution.parts().filter(({ isOpen }) => isOpen);
    await Promise.all(open.map((part) => closePart(table, part, ending)));
    if (FATAL.includes(labelOf(answer)) || hooks.endsRuns?.(execution)) await cancelAllJobs(execution);
    else for (const job of jobsOf(execution)) if (job.state().state === 'running') await stopJob(job, 'cancel');
    await hooks.endOrphans?.(execution);
    await cleanUp(hooks, execution, answer);
    answer = (await hooks.publish?.(execution, answer)) ?? answer;
    result = { ending, endedAt: Date.now(), answer } satisfies Result;
    writeRecord(execution.file('result.json'), result);
  }
  rmSync(execution.file('answer.json'), { force: true });
  execution.dropEnvironment();
  return { outcome: labelOf(result.answer) };
}

/** Closes a part whose own workflow will not. */
export const closePart = (table: HookTable, part: Execution, parentEnding?: Ending): Promise<unknown> =>
  serialized(part.id, () =>
    closeExecution(table, part, { ending: parentEnding === 'cancelled' ? 'cancelled' : 'terminated' }),
  );
