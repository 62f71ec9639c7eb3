// Trials, grouped by what went wrong in them.
import { groupBy } from '../common/lists.js';
import { withoutVolatile } from '../common/volatile.js';
import type { RootCause } from '../verdicts/verdict.js';
import type { Attempt } from './attempt.js';

export interface CauseGroup {
  /** That of its first trial. */
  rootCause: RootCause;
  results: [Attempt, ...Attempt[]];
}

/** The first releases kept no root cause. */
export const rootCauseIn = ({ rootCause, cause, detail }: Attempt): RootCause =>
  rootCause ?? { code: cause, detail, step: null, worker: null, evidence: [] };

/** The last attempt of each trial, of attempts that come oldest first. */
export const lastAttempts = (attempts: Attempt[]): Attempt[] => [
  ...new Map(attempts.map((attempt) => [attempt.trial, attempt])).values(),
];

function keyOf(result: Attempt): string {
  const { code, detail } = rootCauseIn(result);
  return JSON.stringify([result.status, code, withoutVolatile(detail)]);
}

/** Those that did not pass, by the code and the message of their root cause. Failed ones come first, and then the commonest. */
export function causeGroupsOf(results: Attempt[]): CauseGroup[] {
  const groups = groupBy(
    results.filter(({ status }) => status !== 'passed'),
    keyOf,
  );
  const isFailed = ([{ status }]: CauseGroup['results']): number => Number(status === 'failed');
  return [...groups.values()]
    .sort((a, b) => isFailed(b) - isFailed(a) || b.length - a.length)
    .map((group) => ({ rootCause: rootCauseIn(group[0]), results: group }));
}
