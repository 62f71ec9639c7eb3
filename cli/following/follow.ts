import { E2eError } from '../../domain/common/errors.js';
import type { ResultOf } from '../../domain/results/index.js';
import type { Execution } from '../../engine/executions/execution.js';
import { isHalted } from '../../features/campaign/resume.js';
import { endAllProcesses } from '../../features/work/end-processes.js';
import { MIN_SPACE_TO_CONTINUE, requireSpace } from '../../system/files/disk.js';
import { watchAll } from '../../system/files/watch.js';
import { self } from '../../system/processes/proc.js';
import type { FollowOptions } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { Interrupt } from '../context/interrupt.js';
import { failure, type Reply, success } from '../context/reply.js';
import { ProgressView } from '../views/progress.js';

const TICK_MS = 200;
const START_SECONDS = 60;
const FAILING_SECONDS = 8;

/** Says why waiting on is of no use, and otherwise keeps the runtime going. */
async function superviseWait(
  { home, runtime }: Context,
  execution: Execution,
  waited: { ms: number; failingMs: number },
): Promise<void> {
  const { id, project } = execution;
  // An execution that is tied to this command ends with it.
  const then = execution.owner()
    ? `start anew: with --cancel-on-exit, ${id} is cancelled`
    : `run \`concorde-e2e resume ${id}\``;
  for (const path of [home, project ?? home]) requireSpace(path, MIN_SPACE_TO_CONTINUE, then, { id });
  if (!runtime.isSupervised && runtime.wasStopped)
    throw new E2eError('runtime_stopped', `The runtime was stopped. To go on, ${then}.`, { id });
  const { failure } = runtime;
  if (failure && waited.failingMs > FAILING_SECONDS * 1000)
    throw E2eError.relay({ ...failure, detail: `${failure.detail} Then ${then}.`, id });
  if (waited.ms > START_SECONDS * 1000 && !execution.has('started')) {
    const detail = `Temporal has not taken ${id} in ${START_SECONDS} seconds; runtime/worker.log in ${home} says why. Once that is mended, ${then}.`;
    throw new E2eError('runtime_failed', detail, { id });
  }
  await runtime.revive();
}

async function until(
  context: Context,
  execution: Execution,
  isOver: () => boolean,
  meanwhile?: () => Promise<void>,
): Promise<void> {
  let wake = (): void => {};
  const watchers = watchAll([execution.folder, execution.environmentFile], () => wake());
  try {
    const began = performance.now();
    for (let soundAt = began; !isOver(); ) {
      if (context.runtime.failure === null) soundAt = performance.now();
      const next = new Promise<void>((resolve) => {
        wake = resolve;
        setTimeout(resolve, TICK_MS);
      });
      await superviseWait(context, execution, {
        ms: performance.now() - began,
        failingMs: performance.now() - soundAt,
      });
      await meanwhile?.();
      await next;
    }
  } finally {
    for (const watcher of watchers) watcher.close();
  }
}

export const untilClosed = (context: Context, execution: Execution): Promise<void> =>
  until(context, execution, () => !execution.isOpen);

export async function cancel(context: Context, execution: Execution): Promise<void> {
  try {
    execution.raise('cancel');
    await context.runtime.start();
    await untilClosed(context, execution);
  } catch (error) {
    // The workflow cannot be reached for now, but the spending need not wait for that.
    await endAllProcesses(execution);
    throw error;
  }
}

export function resultReply(execution: Execution): Reply {
  const answer = execution.result()?.answer;
  if (!answer)
    throw new E2eError('no_execution', `${execution.id} has no result: it never began, or its files were removed.`);
  return {
    ...('error' in answer ? failure(answer.error) : success(answer.value)),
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
    return resultReply(execution);
  }
  if (options.cancelOnExit) {
    screen.say(`Cancelling ${id}`);
    await cancel(context, execution);
    return { ...resultReply(execution), status: interrupt.status };
  }
  const detail = `${id} goes on. Follow it with \`concorde-e2e resume ${id}\`, or end it with \`concorde-e2e cancel ${id}\`.`;
  screen.say(detail);
  return failure({ code: 'interrupted', detail, id }, interrupt.status);
}
