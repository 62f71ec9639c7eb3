import { sessionCapOf } from '../session/limits.js';
import type { Attempt } from './attempt.js';
import type { Outline } from './campaign.js';
import { charge } from './charge.js';
import type { Ledger } from './ledger.js';
import { hasWork, newLedger } from './ledger.js';
import { isAdaptive, outcomesOf } from './outcomes.js';
import { steer } from './steering.js';

/**
 * A ledger in place of one that was lost, from the attempts, oldest first. It is that of a campaign which has stopped:
 * every trial without a verdict is still to do.
 */
export function rebuiltLedger(outline: Outline, attempts: Attempt[], execution: string, now: number): Ledger {
  const startedAt = attempts.reduce((first, attempt) => Math.min(first, attempt.startedAt), now);
  const ledger = newLedger(execution, startedAt);
  for (const attempt of attempts)
    charge(ledger, attempt, { reservedUsd: null, sessionUsd: attempt.capUsd ?? sessionCapOf(outline.limits) });
  const last = new Map(attempts.map((attempt) => [attempt.trial, attempt]));
  ledger.next = (attempts.at(-1)?.trial ?? 0) + 1;
  for (let trial = 1; trial < ledger.next; trial += 1) {
    const { status = 'unjudged', attempt = 0 } = last.get(trial) ?? {};
    if (status === 'unjudged') ledger.again.push({ trial, attempt: attempt + 1, tries: 0 });
    else ledger.counts[status] += 1;
  }
  if (isAdaptive(outline)) ledger.outcomes = outcomesOf([...last.values()]);
  steer(ledger, outline);
  ledger.endedAt = attempts.reduce((latest, attempt) => Math.max(latest, attempt.endedAt), startedAt);
  const reason = 'Its ledger was damaged, and has been made anew from its attempts.';
  if (hasWork(ledger, outline)) ledger.halt = { state: 'stopped', cause: 'record_invalid', reason };
  return ledger;
}
