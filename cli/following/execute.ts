// From a request to an execution: a new one, or the one that is doing this very work already.

import { isDeepStrictEqual } from 'node:util';
import { E2eError } from '../../domain/common/errors.js';
import { Execution } from '../../engine/executions/execution.js';
import { projectHolder, withExecutionsLocked } from '../../engine/executions/project-holder.js';
import type { Submission } from '../../engine/executions/submission.js';
import { MIN_SPACE_TO_START, requireSpace } from '../../system/files/disk.js';
import { modifiedAt } from '../../system/files/paths.js';
import { self } from '../../system/processes/proc.js';
import { withWarnings } from '../../system/warnings.js';
import type { FollowOptions } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import type { Reply } from '../context/reply.js';
import { follow } from './follow.js';
import { untilClosed } from './wait.js';

function projectBusy({ id, record }: Execution): E2eError {
  const advice = `Wait for it with \`concorde-e2e resume ${id}\`, or end it with \`concorde-e2e cancel ${id}\`.`;
  return new E2eError(
    'project_busy',
    `${record.lease} is being driven by ${id} (${record.request.command}). ${advice}`,
    { holder: id },
  );
}

/** A new execution, unless another command has taken the project meanwhile. */
async function begin(
  { home, runtime, environment, screen }: Context,
  work: Submission,
  options: FollowOptions,
): Promise<{ execution: Execution; isNew: boolean }> {
  const { request, holds } = work;
  try {
    await withWarnings(
      (warning) => screen.say(warning),
      () => work.admit?.(),
    );
  } catch (error) {
    // The refusal may be of what that command has just made.
    const holder = projectHolder(home, holds);
    if (holder) return { execution: holder, isNew: false };
    throw error;
  }
  for (const path of [home, holds ?? home]) requireSpace(path, MIN_SPACE_TO_START, 'try again');
  const service = await runtime.start();
  return withExecutionsLocked(home, () => {
    const holder = projectHolder(home, holds);
    if (holder) return { execution: holder, isNew: false };
    const owner = options.cancelOnExit ? self() : null;
    return {
      execution: Execution.create(home, { service, lease: holds, request }, environment, owner, work.attachments),
      isNew: true,
    };
  });
}

export async function obtain(context: Context, work: Submission, options: FollowOptions): Promise<Execution> {
  for (;;) {
    const holder = projectHolder(context.home, work.holds);
    const { execution, isNew } = holder ? { execution: holder, isNew: false } : await begin(context, work, options);
    if (isNew) return execution;
    // Only a live worker has noticed a workflow that was terminated from outside.
    await context.runtime.start();
    const endedAt = modifiedAt(execution.file('cancel')) ?? execution.closing()?.at ?? null;
    const wasOpen = endedAt === null || endedAt > performance.timeOrigin;
    if (wasOpen && isDeepStrictEqual(execution.record.request, work.request)) {
      context.screen.say(`This work is under way already, as ${execution.id}. Attaching to it.`);
      return execution;
    }
    if (endedAt === null) throw projectBusy(execution);
    await untilClosed(context, execution);
  }
}

export async function execute(context: Context, work: Submission, options: FollowOptions): Promise<Reply> {
  return follow(context, await obtain(context, work, options), options);
}
