// Waits for an execution, and keeps the runtime going meanwhile.

import { E2eError } from '../../domain/common/errors.js';
import type { Execution } from '../../engine/executions/execution.js';
import { MIN_SPACE_TO_CONTINUE, requireSpace } from '../../system/files/disk.js';
import { watchAll } from '../../system/files/watch.js';
import type { Context } from '../context/context.js';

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

export async function until(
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
