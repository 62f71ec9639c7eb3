import { labelOf } from '../../domain/common/answer.js';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { utcSeconds } from '../../domain/common/time.js';
import type { Entry, Listed } from '../../domain/results/executions.js';
import { waitsUntil } from '../../engine/executions/delays.js';
import { Execution } from '../../engine/executions/execution.js';
import type { Context } from '../context/context.js';
import { delayOf } from '../views/delay.js';

/** An execution as `status` lists it. */
export function entryOf(context: Context, execution: Execution): Entry {
  const { id, isOpen } = execution;
  const result = isOpen ? null : execution.result();
  if (!isOpen && result === null)
    throw new E2eError('record_invalid', `${id} has neither its environment nor a result. Cancel it.`);
  const until = result ? null : waitsUntil(execution);
  return {
    id,
    command: execution.record.request.command,
    state: result?.ending ?? (execution.has('cancel') ? 'cancelling' : 'running'),
    project: execution.project,
    step: result ? null : (delayOf(context, execution) ?? execution.progress()?.step ?? null),
    waits_until: until === null ? null : utcSeconds(until),
    outcome: result && labelOf(result.answer),
    started_at: utcSeconds(execution.record.createdAt),
    ended_at: result && utcSeconds(result.endedAt),
    printed: execution.has('printed'),
    ui: context.runtime.linkTo(execution),
  };
}

function listed(context: Context, id: string): { at: number; entry: Listed } {
  try {
    const execution = Execution.open(context.home, id);
    return { at: execution.record.createdAt, entry: entryOf(context, execution) };
  } catch (error) {
    return { at: 0, entry: { id, command: null, state: 'unreadable', detail: messageOf(error) } };
  }
}

/** Newest first. One that cannot be read hides none of the others. */
export const entriesFor = (context: Context, ids: string[]): Listed[] =>
  ids
    .map((id) => listed(context, id))
    .sort((a, b) => b.at - a.at)
    .map(({ entry }) => entry);
