import { labelOf } from '../../domain/common/answer.js';
import { messageOf } from '../../domain/common/errors.js';
import { utcSeconds } from '../../domain/common/time.js';
import type { Entry, Listed } from '../../domain/results/executions.js';
import { Execution } from '../../engine/executions/execution.js';
import type { Context } from '../context/context.js';

/** An execution as `status` lists it. */
export function entryOf({ runtime }: Context, execution: Execution): Entry {
  const result = execution.isOpen ? null : execution.result();
  return {
    id: execution.id,
    command: execution.record.request.command,
    state: result?.ending ?? (execution.has('cancel') ? 'cancelling' : 'running'),
    project: execution.project,
    step: result ? null : (execution.progress()?.step ?? null),
    outcome: result && labelOf(result.answer),
    started_at: utcSeconds(execution.record.createdAt),
    ended_at: result && utcSeconds(result.endedAt),
    printed: execution.has('printed'),
    ui: runtime.linkTo(execution),
  };
}

/** Newest first. One that cannot be read hides none of the others. */
export function allEntries(context: Context): Listed[] {
  const listed = Execution.allIds(context.home).map((id): { at: number; entry: Listed } => {
    try {
      const execution = Execution.open(context.home, id);
      return { at: execution.record.createdAt, entry: entryOf(context, execution) };
    } catch (error) {
      return { at: 0, entry: { id, command: null, state: 'unreadable', detail: messageOf(error) } };
    }
  });
  return listed.sort((a, b) => b.at - a.at).map(({ entry }) => entry);
}
