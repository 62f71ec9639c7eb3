// The activities that stay open while a host has its lease or a trial. Their tokens are kept in files, so that a worker
// which is started again sends their heartbeats.
import { mkdirSync, rmSync } from 'node:fs';
import { ApplicationFailure, activityInfo, CompleteAsyncError } from '@temporalio/activity';
import { ActivityCancelledError, ActivityNotFoundError, type Client } from '@temporalio/client';
import * as z from 'zod';
import { type Hold, isPartName, STOP_SECONDS } from '../../domain/protocol/hosts.js';
import { Execution } from '../../engine/executions/execution.js';
import { readIntact, writeRecord } from '../../system/files/json.js';
import { namesIn } from '../../system/files/paths.js';

/** The name of the host's own hold. The others have those of their trials. */
export const LEASE = 'lease';

const heldSchema = z.object({ token: z.string(), leaseMs: z.number() });

/** `admit` keeps a slot for a trial, if it can. */
export async function hold(home: string, { id, part }: Hold, admit: (part: string) => boolean): Promise<never> {
  const { taskToken, heartbeatTimeoutMs = 0, attempt, workflowExecution } = activityInfo();
  const [execution] = Execution.readable(
    home,
    Execution.openIds(home).filter((one) => one === id),
  );
  const isOwn = part === undefined ? workflowExecution?.workflowId === id : isPartName(part);
  const leaseMs = heartbeatTimeoutMs - (part === undefined ? 0 : STOP_SECONDS * 1000);
  if (execution === undefined || attempt > 1 || !isOwn || leaseMs < 1000)
    throw ApplicationFailure.nonRetryable(`The lease ${id} has ended.`, 'no_execution');
  if (part !== undefined && !admit(part))
    throw ApplicationFailure.nonRetryable('The slot has gone to another trial.', 'declined');
  mkdirSync(execution.file('holds'), { recursive: true });
  writeRecord(execution.file('holds', part ?? LEASE), { token: Buffer.from(taskToken).toString('base64'), leaseMs });
  throw new CompleteAsyncError();
}

const isOver = (error: unknown): boolean =>
  error instanceof ActivityNotFoundError || error instanceof ActivityCancelledError;

export class Holds {
  constructor(
    private readonly execution: Execution,
    private readonly client: Client,
  ) {}

  trials(): string[] {
    return namesIn(this.execution.file('holds')).filter(isPartName);
  }

  read(name: string): z.infer<typeof heldSchema> | null {
    return readIntact(this.execution.file('holds', name), heldSchema);
  }

  /** False if nobody waits for it any more. Throws if Temporal does not answer. */
  async #send(name: string, request: (token: Uint8Array) => Promise<void>): Promise<boolean> {
    const held = this.read(name);
    try {
      if (held) await request(Buffer.from(held.token, 'base64'));
      return held !== null;
    } catch (error) {
      if (isOver(error)) return false;
      throw error;
    }
  }

  heartbeat(name: string, details?: unknown): Promise<boolean> {
    return this.#send(name, (token) => this.client.activity.heartbeat(token, details));
  }

  async release(name: string): Promise<void> {
    await this.#send(name, (token) => this.client.activity.complete(token, null));
    rmSync(this.execution.file('holds', name), { force: true });
  }
}
