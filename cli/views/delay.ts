import { waitForLimit } from '../../domain/session/wake-loop.js';
import { heldUpBy, waitsUntil } from '../../engine/executions/delays.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Context } from '../context/context.js';

/** Why the work does not get on, or null. */
export function delayOf({ runtime }: Context, execution: Execution): string | null {
  const fault = runtime.failure?.detail ?? heldUpBy(execution);
  if (fault !== null) return `Held up: ${fault}`;
  const until = waitsUntil(execution);
  return until === null ? null : waitForLimit(until);
}
