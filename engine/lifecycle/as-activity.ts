// What every activity does around its own work.

import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { E2eError, isTransient, messageOf, toErrorBody } from '../../domain/common/errors.js';
import { isWithin, type Ref } from '../../domain/protocol/protocol.js';
import { packageGone } from '../../system/files/package.js';
import { exists, isDirectory, namesIn } from '../../system/files/paths.js';
import { clearHeldUp, noteHeldUp } from '../executions/delays.js';
import { Execution } from '../executions/execution.js';
import { folderOf } from '../executions/home.js';
import { serialized } from '../executions/queue.js';
import type { Watch, Watcher } from '../jobs/watcher.js';
import { requireNoOtherCloser } from './closer.js';
import type { CommandHooks, HookTable } from './hooks.js';
import { hooksOf } from './hooks.js';

export interface ActivityHost {
  home: string;
  watcher: Watcher;
  hooks: HookTable;
}

type Step = (execution: Execution, input: never, watch: Watch) => unknown;

/** Heartbeats are how Temporal learns within seconds that a worker died during an activity. */
const HEARTBEAT_MS = 500;
const MAX_FAILURE_LENGTH = 400;

/** The workflows of an execution that wait for something. A new worker has each look again. */
export const waitersOf = (execution: Execution): string[] => namesIn(execution.file('waiters')).map(decodeURIComponent);

const waiterFile = ({ home, rootId }: Execution, workflowId: string): string =>
  join(folderOf(home, rootId), 'waiters', encodeURIComponent(workflowId));

function projectGone({ makesProject }: CommandHooks, execution: Execution): E2eError | null {
  const { project } = execution;
  const wasThere = !makesProject || exists(execution.file('jobs'));
  if (project === null || !wasThere || isDirectory(project)) return null;
  const advice = 'Prepare it again, under a CONCORDE_E2E_ROOT that outlasts a reboot.';
  return new E2eError(
    'project_gone',
    `The project ${project} has vanished while ${execution.id} worked on it. ${advice}`,
  );
}

const obstacleOf = (hooks: CommandHooks, execution: Execution): E2eError | null =>
  projectGone(hooks, execution) ?? hooks.outOfSpace?.(execution) ?? null;

/** The whole error goes into the folder. The history gets its code and a short, redacted excerpt. */
function toFailure(hooks: CommandHooks, execution: Execution, error: unknown): unknown {
  // Anything may fail while our own files are away.
  const passing = packageGone() ?? (isTransient(error) && !hooks.outOfSpace?.(execution) ? error : null);
  if (passing) {
    noteHeldUp(execution, messageOf(passing));
    return passing;
  }
  const body = toErrorBody(obstacleOf(hooks, execution) ?? error);
  execution.saveAnswer({ error: body });
  const failure = ApplicationFailure.nonRetryable(
    execution.redact(body).detail.slice(0, MAX_FAILURE_LENGTH),
    body.code,
  );
  failure.stack = '';
  return failure;
}

async function perform(host: ActivityHost, name: string, step: Step, input: Ref, workflowId: string): Promise<unknown> {
  const execution = Execution.open(host.home, input.id);
  // A workflow hears of no cancel while it takes local steps, and might run to its end past one.
  if (Context.current().info.isLocal && execution.has('cancel')) throw new Error(`${input.id} is being cancelled`);
  const hooks = hooksOf(host.hooks, execution);
  const waiter = waiterFile(execution, workflowId);
  const watch: Watch = (awaited) => {
    mkdirSync(dirname(waiter), { recursive: true });
    writeFileSync(waiter, '');
    host.watcher.add(workflowId, {
      ...awaited,
      isOver: () => obstacleOf(hooks, execution) !== null || awaited.isOver(),
    });
  };
  // A workflow that takes a step waits for nothing else, and says anew what it waits for after it.
  host.watcher.forget((id) => id === workflowId);
  rmSync(waiter, { force: true });
  requireNoOtherCloser(execution);
  if (name === 'closeExecution') return step(execution, input as never, watch);
  if (!execution.isOpen || execution.closing())
    throw ApplicationFailure.nonRetryable(`${input.id} has ended`, 'no_execution');
  try {
    const obstacle = obstacleOf(hooks, execution);
    if (obstacle) throw obstacle;
    // It throws if the file is damaged, and then nothing that the step leaves could be redacted.
    execution.environments();
    await hooks.beforeStep?.(execution);
    const output = await step(execution, input as never, watch);
    clearHeldUp(execution);
    return output;
  } catch (error) {
    throw toFailure(hooks, execution, error);
  }
}

export function asActivity(host: ActivityHost, name: string, step: Step): (input: Ref) => Promise<unknown> {
  return async (input) => {
    const context = Context.current();
    const workflowId = context.info.workflowExecution?.workflowId ?? '';
    // Cancelling an activity stops nothing: a worker's shutdown and a server's outage cause that too.
    const heartbeat = context.info.isLocal ? undefined : setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      // An execution's own workflow may also take the steps of one of its parts.
      if (!isWithin(workflowId, input.id) && dirname(input.id) !== workflowId)
        throw new E2eError('no_execution', `${workflowId} belongs to no execution`);
      return await serialized(input.id, () => perform(host, name, step, input, workflowId));
    } catch (error) {
      throw error instanceof E2eError && !isTransient(error)
        ? ApplicationFailure.nonRetryable(error.message, error.body.code)
        : error;
    } finally {
      clearInterval(heartbeat);
    }
  };
}
