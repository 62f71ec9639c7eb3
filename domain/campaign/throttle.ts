// Fewer trials at once while a provider refuses workers: halve at a refusal, and add one after a calm round of trials.
import { OUTAGE } from '../session/outcome.js';
import type { Attempt } from './attempt.js';
import type { Ledger, Running } from './ledger.js';

export const allowedAtOnce = ({ throttle }: Ledger): number => Math.floor(throttle ?? Number.POSITIVE_INFINITY);

/** Says whether the attempt was refused while others ran, which may be our own doing. */
export function throttleAfter(ledger: Ledger, attempt: Attempt, { peak = 1 }: Running, concurrency: number): boolean {
  const { status, cause, workers = [] } = attempt;
  const allowed = allowedAtOnce(ledger);
  if (status === 'unjudged' && cause === OUTAGE && workers.some(({ error }) => error !== null)) {
    // All the trials of one crowd lead to the same number.
    if (concurrency > 1) ledger.throttle = Math.min(allowed, Math.max(1, Math.floor(peak / 2)));
    return peak > 1;
  }
  // One that ran in the crowd, or had no workers, says nothing of the new number.
  if (ledger.throttle === null || status === 'unjudged' || workers.length === 0 || peak > allowed) return false;
  const raised = Number((ledger.throttle + 1 / allowed).toFixed(6)) + 0.000001;
  ledger.throttle = raised >= concurrency ? null : raised;
  return false;
}
