import type { ErrorBody } from '../../domain/common/errors.js';
import { type Repair, repairSchema } from '../../domain/repair/repair.js';
import type { ResultOf } from '../../domain/results/index.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord, writeRecord } from '../../system/files/json.js';

export const findRepair = (execution: Execution): Repair | null =>
  readRecord(execution.file('repair.json'), repairSchema);

export function repairOf(execution: Execution): Repair {
  const repair = findRepair(execution);
  if (repair === null) throw new Error(`${execution.id} has no task`);
  return repair;
}

export const saveRepair = (execution: Execution, repair: Repair): void =>
  writeRecord(execution.file('repair.json'), execution.redact(repair));

function roundSoFar(
  execution: Execution,
  { steps }: Repair,
): Pick<ResultOf<'repair-specs'>, 'task' | 'modules' | 'steps'> {
  const { task, modules } = execution.request('repair-specs');
  return { task, modules, steps };
}

export function describeRepair(execution: Execution): void {
  const repair = repairOf(execution);
  const last = repair.steps.at(-1);
  const stoppedAt = last?.status === 'ok' ? null : (last?.step ?? null);
  const end = stoppedAt !== null ? 'open' : last?.step === 'delivery' ? 'merged' : 'closed';
  const value: ResultOf<'repair-specs'> = { ...roundSoFar(execution, repair), stopped_at: stoppedAt, task_end: end };
  execution.saveAnswer({ value, outcome: stoppedAt === null ? end : 'stopped' });
}

/** An error does not hide the steps that were paid for. */
export function onRepairFailure(execution: Execution, error: ErrorBody): void {
  const repair = findRepair(execution);
  if (repair) Object.assign(error, roundSoFar(execution, repair));
}
