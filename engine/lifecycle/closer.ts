// A `cancel` that closes an execution by itself says so, and every worker then keeps out of that execution.

import { join } from 'node:path';
import { transient } from '../../domain/common/errors.js';
import type { ProcessId } from '../../domain/protocol/job.js';
import { readIntact, writeRecord } from '../../system/files/json.js';
import { isAlive, isSame, self } from '../../system/processes/proc.js';
import type { Execution } from '../executions/execution.js';
import { folderOf } from '../executions/home.js';

const fileOf = ({ home, rootId }: Execution): string => join(folderOf(home, rootId), 'closer.json');

export const becomeCloser = (execution: Execution): void => writeRecord(fileOf(execution), self());

const closerOf = (execution: Execution): ProcessId | null => readIntact<ProcessId>(fileOf(execution));

export const isCloser = (execution: Execution): boolean =>
  isSame(closerOf(execution) ?? { boot: '', pid: 0, start: 0 }, self());

export function requireNoOtherCloser(execution: Execution): void {
  if (isAlive(closerOf(execution)) && !isCloser(execution))
    throw transient(new Error(`A command is closing ${execution.rootId}.`));
}
