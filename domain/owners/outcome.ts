// Whether an owners case could be held, and what it cost.
import type { Stamped } from '../claude/live-events.js';
import { RoundDigest } from '../claude/round-digest.js';
import { sumKnown } from '../claude/spending.js';
import {
  apiOutcome,
  brokenCondition,
  completed,
  failed,
  failureOutcome,
  invalidatesTest,
  type Outcome,
  unjudged,
} from '../session/outcome.js';
import type { Facts } from './facts.js';

interface Events {
  eventsOf(session: string): Stamped[];
}

export function digestOf(events: Stamped[]): RoundDigest {
  const digest = new RoundDigest();
  for (const { event } of events) digest.add(event);
  return digest;
}

/** The last total of each process. A session has another after a void phase. */
export function costOfCase({ sessions }: Facts, evidence: Events): number | null {
  const results = sessions.flatMap((session) =>
    evidence
      .eventsOf(session)
      .filter(({ event }) => event.type === 'result')
      .map(({ event }): [string, unknown] => [`${session} ${event.session_id}`, event.total_cost_usd]),
  );
  return sumKnown([...new Map(results).values()]);
}

const CAUSES: Record<string, string> = { live_timeout: 'timeout', step_lost: 'process_lost', terminated: 'cancelled' };

export function outcomeOfCase({ sessions, ended }: Facts, evidence: Events): Outcome | null {
  if (ended === null) return null;
  const { error } = ended;
  const found = sessions.flatMap((session) => {
    const digest = digestOf(evidence.eventsOf(session));
    const { failure, retry } = digest;
    // A turn that fails after the session was woken takes nothing from the verdict.
    const own = error && (failure ? failureOutcome(failure) : retry && apiOutcome(retry));
    const broken = brokenCondition(digest, { tools: ['Bash'], servers: { given: [], needed: [] } });
    return [own, broken].flatMap((one) => (one ? { ...one, detail: `${session}: ${one.detail}` } : []));
  });
  const first = found.find(invalidatesTest) ?? found[0];
  if (first) return first;
  if (error === null) return completed('Every session answered.');
  return error.code === 'command_failed'
    ? failed(error.code, error.detail)
    : unjudged(CAUSES[error.code] ?? error.code, error.detail);
}
