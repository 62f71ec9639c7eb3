// What the engine needs to be told of a command, since it knows none by name.

import type { Answer } from '../../domain/common/answer.js';
import type { E2eError, ErrorBody } from '../../domain/common/errors.js';
import type { Command, Request } from '../../domain/executions/request.js';
import type { Chore } from '../../domain/protocol/protocol.js';
import type { Execution } from '../executions/execution.js';

/** Another command that runs within this one. */
export interface Part {
  /** What people are told meanwhile. */
  doing: string;
  /** May refuse. It is asked again only if the part was not made. */
  request(): Request | Promise<Request>;
  /** If not that of the command. Null for none. */
  confinement?: string | null;
  /** Whether the command goes on. It may throw the command's error, and is safe to repeat. */
  take(answer: Answer): boolean | Promise<boolean>;
}

export interface CommandHooks {
  /** Its project is not there when it begins. */
  makesProject?: boolean;
  /** It is asked before each of its steps, and is safe to repeat. */
  beforeStep?(execution: Execution): Promise<void>;
  parts?(execution: Execution): Record<string, Part>;
  /** The error that ends it on a full disk. Without one, it waits for room. */
  outOfSpace?(execution: Execution): E2eError | null;
  /** How long each of its chores may take, if not the usual time. */
  choreSeconds?(execution: Execution): number;
  /** Whether another execution has done that work already. */
  isChoreDone?(execution: Execution, chore: Chore): boolean;
  /** The ids of the workflows within it that are to be cancelled, while it goes on itself. */
  cancelledParts?(execution: Execution): string[];

  // The rest are asked in this order when it closes. Each is safe to repeat.

  /** Whether the runs that Concorde detached end with it, also when it was not cancelled. */
  endsRuns?(execution: Execution): boolean;
  /** Ends the processes that no job's marker leads to. */
  endOrphans?(execution: Execution): Promise<void>;
  /** Each completes a record, and may add to the error. */
  onFailure?: ((execution: Execution, error: ErrorBody) => unknown)[];
  /** The files, other than its jobs' output, in which a program may have left a credential. */
  outputs?(execution: Execution): string[];
  cleanUp?(execution: Execution): unknown;
  /** Gives the answer that is kept as its result. */
  publish?(execution: Execution, answer: Answer): Answer | Promise<Answer>;
  /** It is told that answer before anyone else. */
  afterEnd?(execution: Execution, answer: Answer): Promise<void>;
}

export type HookTable = Record<Command, CommandHooks>;

export const hooksOf = (table: HookTable, execution: Execution): CommandHooks =>
  table[execution.record.request.command];
