// Holds a command to the limits that count Concorde's workers too. A worker tells its usage as each round ends.

import { E2eError } from '../../domain/common/errors.js';
import { unpricedTokensOf, workersCostOf } from '../../domain/concorde/workers.js';
import type { Poll } from '../../domain/protocol/protocol.js';
import type { TotalLimits } from '../../domain/session/limits.js';
import { dollarsSpent } from '../../domain/session/session.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { findSession } from '../session/state.js';
import { workersSince } from '../work/runs.js';

/** Null if it has none. */
export function totalLimitsOf({ record: { request } }: Execution): TotalLimits | null {
  const limits = 'limits' in request ? request.limits : undefined;
  return (limits?.maxTotalCost ?? limits?.maxUnpricedTokens) === undefined ? null : (limits ?? null);
}

/** What an execution and its parts are known to have spent. */
export function spentBy(
  execution: Execution,
  workers = workersSince(execution)(),
): { dollars: number; tokens: number } {
  const sessions = execution.family().flatMap((one) => findSession(one) ?? []);
  const dollars = sessions.reduce((sum, session) => sum + dollarsSpent(session), workersCostOf(workers) ?? 0);
  return { dollars, tokens: unpricedTokensOf(workers) };
}

/** For the next part of an execution. */
export function totalLimitsLeft(execution: Execution): TotalLimits {
  const { maxTotalCost, maxUnpricedTokens } = totalLimitsOf(execution) ?? {};
  const { dollars, tokens } = spentBy(execution);
  return {
    maxTotalCost: maxTotalCost === undefined ? undefined : maxTotalCost - dollars,
    maxUnpricedTokens: maxUnpricedTokens === undefined ? undefined : maxUnpricedTokens - tokens,
  };
}

/** A function that gives the error for a limit that is reached, or null. */
function guardOf(execution: Execution, { maxTotalCost, maxUnpricedTokens }: TotalLimits): () => E2eError | null {
  const workers = workersSince(execution);
  const stopped = (why: string): E2eError =>
    new E2eError(
      'budget_spent',
      `${why}, so all its processes were ended. A step of a workflow that was cut short runs again only with --retry.`,
    );
  return () => {
    const { dollars, tokens } = spentBy(execution, workers());
    if (tokens >= (maxUnpricedTokens ?? Number.POSITIVE_INFINITY))
      return stopped(`Its workers used ${tokens} tokens at a price of $0, and reached --max-unpriced-tokens`);
    return dollars >= (maxTotalCost ?? Number.POSITIVE_INFINITY)
      ? stopped(`It spent at least $${dollars.toFixed(4)} with its workers, and reached --max-total-cost`)
      : null;
  };
}

type LongStep<Input, Found> = (execution: Execution, input: Input, watch: Watch) => Promise<Poll<Found>>;

/** For a step during which workers may run. Work that has ended keeps its result, whatever it cost. */
export function withinTotalLimits<Input, Found>(step: LongStep<Input, Found>): LongStep<Input, Found> {
  return async (execution, input, watch) => {
    const limits = totalLimitsOf(execution);
    if (limits === null) return step(execution, input, watch);
    const reached = guardOf(execution, limits);
    const look = await step(execution, input, (awaited) =>
      watch({ ...awaited, isOver: () => awaited.isOver() || reached() !== null }),
    );
    const error = look.pending && reached();
    if (error) throw error;
    return look;
  };
}
