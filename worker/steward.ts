// Keeps the open executions on disk and their workflows in Temporal in step. Commands only write files: whether one
// was killed just after that, or a workflow was terminated in the UI, the steward does what is left to do.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Client,
  isGrpcServiceError,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowExecutionDescription,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { HOOKS } from '../activities/hooks.js';
import { isTransient } from '../domain/common/errors.js';
import { type Ending, EXECUTION_ID } from '../domain/executions/execution.js';
import { isWithin, LOOK_AGAIN } from '../domain/protocol/protocol.js';
import { Execution } from '../engine/executions/execution.js';
import { executionsFolder, openFolder } from '../engine/executions/home.js';
import { serialized } from '../engine/executions/queue.js';
import { Watcher } from '../engine/jobs/watcher.js';
import { abandon } from '../engine/lifecycle/abandon.js';
import { waitersOf } from '../engine/lifecycle/as-activity.js';
import { closeExecution } from '../engine/lifecycle/close.js';
import { hooksOf } from '../engine/lifecycle/hooks.js';
import { exists, modifiedAt, namesIn } from '../system/files/paths.js';
import { watchAll } from '../system/files/watch.js';
import { isAlive } from '../system/processes/proc.js';
import { startOptions } from './launch.js';

const TICK_MS = 250;
/** With many open executions it looks less often, so that waiting stays cheap. */
const TICK_MS_EACH = 5;
const RETRY_MS = 500;
const GRPC_INVALID_ARGUMENT = 3;
const ENDINGS: Record<string, Ending> = { CANCELLED: 'cancelled', TERMINATED: 'terminated', TIMED_OUT: 'terminated' };

/** Repeats a request to Temporal until it is answered, through any outage. A workflow that is gone needs none. */
async function retryUntilAnswered(request: () => Promise<unknown>): Promise<void> {
  for (;;) {
    try {
      await request();
      return;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return;
      console.error(String(error));
      await sleep(RETRY_MS);
    }
  }
}

interface Tended {
  execution: Execution;
  cancelSent: boolean;
  partsAskedAt?: number;
}

export class Steward {
  readonly watcher = new Watcher((workflowId) => this.#signal(workflowId));
  readonly #tended = new Map<string, Tended | 'unreadable'>();

  constructor(
    private readonly home: string,
    private readonly client: Client,
    private readonly taskQueue: string,
    private readonly hasAttributes: boolean,
  ) {}

  /** Resolves once every execution that is open now has been looked at. */
  async begin(): Promise<void> {
    const scan = (): void => void this.#scan().catch(console.error);
    watchAll([openFolder(this.home)], scan);
    const tick = (): void => {
      scan();
      setTimeout(tick, Math.max(TICK_MS, this.#tended.size * TICK_MS_EACH));
    };
    setTimeout(tick, TICK_MS);
    await this.#scan();
  }

  async #scan(): Promise<void> {
    const looks: Promise<void>[] = [];
    const names = namesIn(openFolder(this.home));
    this.#noticeClosed(new Set(names));
    for (const name of names) {
      try {
        if (!EXECUTION_ID.test(name)) this.#dropDraft(join(openFolder(this.home), name));
        else if (!exists(join(executionsFolder(this.home), name))) this.#dropOrphan(name);
        else if (this.#tended.has(name)) this.#passOnCancel(name);
        else looks.push(this.#adopt(name));
      } catch (error) {
        console.error(error);
      }
    }
    await Promise.all(looks);
  }

  /** A command that was killed while it wrote its environment leaves the draft. */
  #dropDraft(file: string): void {
    if (Date.now() - (modifiedAt(file) ?? Date.now()) > 60_000) rmSync(file, { force: true });
  }

  /** An execution whose folder was deleted, or that was given up as unreadable, can only be ended. */
  #dropOrphan(id: string): void {
    if (this.#tended.get(id) === 'unreadable') this.#tended.delete(id);
    abandon(this.home, id).catch(console.error);
    void retryUntilAnswered(() => this.client.workflow.getHandle(id).terminate('Its record is gone.'));
  }

  #adopt(id: string): Promise<void> {
    try {
      const execution = Execution.open(this.home, id);
      this.#tended.set(id, { execution, cancelSent: false });
      return new Promise((lookedAt) => void this.#tend(execution, lookedAt));
    } catch (error) {
      if (!isTransient(error)) this.#tended.set(id, 'unreadable');
      throw error;
    }
  }

  #passOnCancel(id: string): void {
    const tended = this.#tended.get(id);
    if (typeof tended !== 'object' || tended.cancelSent) return;
    const { execution } = tended;
    const owner = execution.owner();
    if (owner && !isAlive(owner)) execution.raise('cancel');
    if (execution.has('cancel') && execution.has('started')) this.#cancel(tended);
    else this.#cancelParts(tended);
  }

  /** A part's workflow may not have started yet, so it is asked for as long as it is listed. */
  #cancelParts(tended: Tended): void {
    const { execution, partsAskedAt = 0 } = tended;
    if (performance.now() - partsAskedAt < RETRY_MS) return;
    tended.partsAskedAt = performance.now();
    for (const id of hooksOf(HOOKS, execution).cancelledParts?.(execution) ?? [])
      this.client.workflow
        .getHandle(id)
        .cancel()
        .catch((error: unknown) => error instanceof WorkflowNotFoundError || console.error(String(error)));
  }

  #cancel(tended: Tended): void {
    tended.cancelSent = true;
    void retryUntilAnswered(() => this.client.workflow.getHandle(tended.execution.id).cancel());
  }

  /** One that a command closed, or that lost its environment, has a workflow that must end as well. */
  #noticeClosed(open: Set<string>): void {
    for (const [id, tended] of this.#tended) {
      if (open.has(id)) continue;
      if (tended === 'unreadable') this.#dropOrphan(id);
      else if (tended.cancelSent) continue;
      else if (tended.execution.has('cancel') || !exists(tended.execution.file('result.json'))) this.#cancel(tended);
    }
  }

  async #tend(execution: Execution, lookedAt: () => void): Promise<void> {
    // What they waited for was known only to the worker before this one.
    for (const workflowId of waitersOf(execution)) this.#signal(workflowId);
    while (execution.isOpen) {
      try {
        const running = await this.#reconcile(execution);
        lookedAt();
        // However it ends, or if the connection breaks, the next pass finds out.
        if (running)
          await this.client.workflow
            .getHandle(execution.id)
            .result()
            .catch(() => sleep(20));
      } catch (error) {
        console.error(`${execution.id}: ${error}`);
        lookedAt();
        await sleep(RETRY_MS);
      }
    }
    lookedAt();
    this.watcher.forget((workflowId) => isWithin(workflowId, execution.id));
    this.#tended.delete(execution.id);
  }

  /** Starts the workflow if Temporal has none, and closes the execution if its workflow has ended. Says whether it runs. */
  async #reconcile(execution: Execution): Promise<boolean> {
    const workflow = execution.has('started') ? await this.#describe(execution.id) : null;
    if (workflow === null) {
      await this.#start(execution, this.hasAttributes);
      execution.raise('started');
      return true;
    }
    const status = workflow.status.name;
    if (status === 'RUNNING') return true;
    const closure = {
      ending: ENDINGS[status] ?? 'failed',
      at: workflow.closeTime?.getTime(),
      cause: `Temporal has it as ${status}`,
    };
    await serialized(execution.id, () => closeExecution(HOOKS, execution, closure));
    return false;
  }

  async #describe(id: string): Promise<WorkflowExecutionDescription | null> {
    try {
      return await this.client.workflow.getHandle(id).describe();
    } catch (error) {
      // A database that was lost. The new workflow finds the jobs of the old, and repeats none.
      if (error instanceof WorkflowNotFoundError) return null;
      throw error;
    }
  }

  async #start(execution: Execution, withAttributes: boolean): Promise<void> {
    try {
      await this.client.workflow.start(...startOptions(execution, this.taskQueue, withAttributes));
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return;
      const { cause } = error as Error;
      // A service may take a minute to accept attributes that were only just registered.
      if (!withAttributes || !isGrpcServiceError(cause) || cause.code !== GRPC_INVALID_ARGUMENT) throw error;
      await this.#start(execution, false);
    }
  }

  #signal(workflowId: string): void {
    void retryUntilAnswered(() => this.client.workflow.getHandle(workflowId).signal(LOOK_AGAIN));
  }
}
