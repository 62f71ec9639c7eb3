import { E2eError } from '../../domain/common/errors.js';
import type { JsonObject } from '../../domain/common/json.js';
import type { ResultOf } from '../../domain/results/index.js';
import type { Execution } from '../../engine/executions/execution.js';
import { isHalted } from '../../features/campaign/resume.js';
import { endAllProcesses } from '../../features/work/end-processes.js';
import { self } from '../../system/processes/proc.js';
import type { FollowOptions } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { Interrupt } from '../context/interrupt.js';
import { failure, type Reply, success } from '../context/reply.js';
import { ProgressView } from '../views/progress.js';
import { rootCauseLines } from '../views/why.js';
import { cancel } from './cancel.js';
import { until } from './wait.js';

/** The record of a grade and an evaluation have closed schemas, which the Python script shares. */
const isClosed = (value: JsonObject): boolean => 'exit_code' in value || ('scenario' in value && 'checks' in value);

/** It also gives people the root cause of a failure. */
export function resultReply({ screen }: Context, execution: Execution): Reply {
  const answer = execution.result()?.answer;
  if (!answer)
    throw new E2eError('no_execution', `${execution.id} has no result: it never began, or its files were removed.`);
  if (!screen.quiet) for (const line of rootCauseLines(execution)) screen.say(line);
  const named = { execution: execution.id };
  return {
    ...('error' in answer
      ? failure({ ...answer.error, ...named })
      : success(isClosed(answer.value) ? answer.value : { ...answer.value, ...named })),
    // A halted campaign stays what a bare `resume` means.
    printed: isHalted(execution) ? undefined : () => execution.raise('printed'),
  };
}

export async function follow(context: Context, execution: Execution, options: FollowOptions): Promise<Reply> {
  const { id } = execution;
  const { runtime, screen } = context;
  if (options.detach) {
    await until(context, execution, () => execution.has('started') || !execution.isOpen);
    return success({ id, ui: runtime.linkTo(execution) } satisfies ResultOf<'detach'>);
  }
  if (options.cancelOnExit) execution.setOwner(self());
  const interrupt = new Interrupt();
  const view = new ProgressView(context, execution);
  await until(
    context,
    execution,
    () => !execution.isOpen || interrupt.status !== null,
    () => view.update(),
  ).catch(async (error: unknown) => {
    if (options.cancelOnExit) await endAllProcesses(execution);
    throw error;
  });
  if (interrupt.status === null || !execution.isOpen) {
    view.finish();
    return resultReply(context, execution);
  }
  if (options.cancelOnExit) {
    screen.say(`Cancelling ${id}`);
    await cancel(context, execution);
    return { ...resultReply(context, execution), status: interrupt.status };
  }
  const detail = `${id} goes on. Follow it with \`concorde-e2e resume ${id}\`, or end it with \`concorde-e2e cancel ${id}\`.`;
  screen.say(detail);
  return failure({ code: 'interrupted', detail, id }, interrupt.status);
}
