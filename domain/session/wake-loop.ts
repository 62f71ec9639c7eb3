// What follows a round of a session. Workflows decide by this file: see "Change a workflow or a record" in docs/contributing.md.
import { utcSeconds } from '../common/time.js';
import { MAX_LOSSES } from '../protocol/protocol.js';

export type SessionEnd = 'idle' | 'exited' | 'no_session' | 'rounds_exhausted';

export interface RoundFacts {
  /** Its process was lost to a failure of ours, so the round says nothing of the session. */
  lost: boolean;
  exitedCleanly: boolean;
  hasSession: boolean;
  /** It gave a result that is no error. */
  answered: boolean;
  unsettledRuns: number;
  /** The API was not available, and is to be tried again after this long. */
  pauseSeconds?: number;
  /** When that is, if the cause is a usage limit. */
  resumesAt?: number;
}

export type AfterRound =
  { next: 'end'; end: SessionEnd } | { next: 'continue' } | { next: 'pause'; seconds: number } | { next: 'wait' };

export function afterRound(facts: RoundFacts, losses: number): AfterRound {
  if (facts.lost) return losses > MAX_LOSSES ? { next: 'end', end: 'exited' } : { next: 'continue' };
  if (facts.pauseSeconds !== undefined) return { next: 'pause', seconds: facts.pauseSeconds };
  if (!facts.exitedCleanly) return { next: 'end', end: 'exited' };
  if (!facts.hasSession) return { next: 'end', end: 'no_session' };
  if (!facts.answered) return { next: 'end', end: 'exited' };
  return facts.unsettledRuns === 0 ? { next: 'end', end: 'idle' } : { next: 'wait' };
}

export const waitForLimit = (until: number): string => `Wait for the usage limit, until ${utcSeconds(until)}`;
