// session.json, the public record of a session.

import { type Spent, UNKNOWN } from '../claude/spending.js';
import { utcSeconds } from '../common/time.js';
import { isLimit } from './limits.js';
import { completed, failed, invalidatesTest, type Outcome, unjudged } from './outcome.js';
import type { PublicSession, RoundRecord } from './record-schema.js';
import {
  latestSessionId,
  type Review,
  type Round,
  reviewsOf,
  type Session,
  spendingIn,
  wasInterrupted,
} from './session.js';

/** What went wrong in a round, in a sentence, or null. */
export function problemOf(review: Review): string | null {
  if (review.lost === 'process') return 'Its keeper vanished, so its process was lost.';
  if (review.lost === 'conversation') return 'Claude Code had saved nothing of the lost session to resume.';
  if (review.stopped === 'timeout') return 'It was stopped at --timeout.';
  if (review.stopped === 'idle_timeout') return 'It was stopped at --idle-timeout.';
  if (review.stopped === 'max_cost') return 'It reached its cap, from --max-cost or --max-total-cost.';
  if (review.stopped === 'cancel') return 'It was stopped with its command.';
  if (review.stopped === 'credentials') return 'It was stopped, since the API refused its credentials.';
  if (review.stopped === 'mcp_server') return 'It was stopped, since an MCP server that it needs did not start.';
  if (review.resultIsError) return `Its result is an error: ${review.result?.text ?? review.result?.subtype}`;
  if (review.exit !== 0 && review.stopped !== 'lingering') return `Claude Code exited with status ${review.exit}.`;
  return review.result === null ? 'Claude Code exited without a result.' : null;
}

function outcomeOfReview(review: Review): Outcome {
  const problem = problemOf(review);
  return review.outcome ?? (problem ? failed('error_result', problem) : completed('It answered.'));
}

/** Null while the session runs. A condition that failed in any round spoils the whole, whatever limit came after. */
export function sessionOutcome(session: Session): Outcome | null {
  const { ended } = session;
  if (ended === null) return null;
  const reviews = reviewsOf(session);
  const outcomes = reviews
    .filter((review) => review === reviews.at(-1) || !wasInterrupted(review))
    .map(outcomeOfReview);
  const last = outcomes.at(-1);
  const spoilt = outcomes.findLast((outcome) => invalidatesTest(outcome) && outcome.cause !== 'cancelled');
  if (spoilt && isLimit(ended.end)) return spoilt;
  if (last === undefined || !['idle', 'exited', 'no_session', 'rounds_exhausted'].includes(ended.end))
    return unjudged(
      ended.end === 'terminated' ? 'cancelled' : ended.end,
      ended.detail ?? `It ended as "${ended.end}".`,
    );
  const exhausted =
    ended.end === 'rounds_exhausted' &&
    unjudged(ended.end, 'Its last allowed round left runs behind; --rounds allows more.');
  return spoilt ?? outcomes.findLast(({ status }) => status === 'unjudged') ?? (exhausted || last);
}

function roundRecord(round: Round, previous: Round | undefined, spent: Spent, sessionEnded: boolean): RoundRecord {
  const { review, wake } = round;
  const unsettled = round.unsettled ?? [];
  const problem = review && problemOf(review);
  return {
    round: round.number,
    log: round.log,
    exit: review?.exit ?? null,
    result: review?.result ?? null,
    actions: review?.actions ?? 0,
    woke_for: wake === null ? [] : unsettled,
    ...spent,
    ...(problem && { stderr: review.stderr, problem }),
    ...(sessionEnded && wake === null && unsettled.length > 0 && { left_behind: unsettled }),
    ...(review?.stopped && { stopped: review.stopped }),
    ...(review?.lost && { lost: true }),
    ...(review?.pauseSeconds !== undefined && { paused_seconds: review.pauseSeconds }),
    ...(wasInterrupted(previous?.review) && { continues: previous?.number }),
  };
}

export function sessionRecord(session: Session, prompt: string, execution: string): PublicSession {
  const { ended, rounds, past } = session;
  const spending = spendingIn(session);
  const spentIn = (index: number): Spent => spending.rounds[(past?.meters.length ?? 0) + index] ?? UNKNOWN;
  return {
    project: session.cwd,
    // Until a round has named it, a running session is known by the id that we chose for it.
    session_id: latestSessionId(session) ?? (ended ? null : (rounds.at(-1)?.sessionId ?? null)),
    prompt: past?.prompt ?? prompt,
    started_at: past?.startedAt ?? utcSeconds(session.startedAt),
    ended_at: ended && utcSeconds(ended.at),
    end: ended?.end ?? null,
    ...ended?.extras,
    rounds: [
      ...((past?.rounds ?? []) as RoundRecord[]),
      ...rounds.map((round, index) => roundRecord(round, rounds[index - 1], spentIn(index), ended !== null)),
    ],
    cost_usd: spending.total.cost_usd,
    final: reviewsOf(session).findLast(({ result }) => result !== null)?.result?.text ?? past?.final ?? null,
    outcome: sessionOutcome(session),
    tokens: spending.total.tokens,
    cost_complete: spending.complete && ended !== null,
    workers_cost_usd: session.workersCostUsd ?? null,
    ...session.work,
    ...(session.inherited !== undefined && { isolated: session.inherited === null, inherited: session.inherited }),
    directory: session.directory,
    execution,
  };
}
