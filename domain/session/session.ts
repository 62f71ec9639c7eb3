// What we keep of a session, and what follows from it.
import * as z from 'zod';
import { roundResultSchema, usedSchema } from '../claude/round-digest.js';
import { type Meter, meterSchema, type Spending, spendingOf, sumKnown } from '../claude/spending.js';
import { inheritanceSchema } from '../claude/user-config.js';
import { outcomeSchema } from './outcome.js';
import type { RoundFacts } from './wake-loop.js';

export const reviewSchema = z.object({
  exit: z.number().nullable(),
  /** `process`: its keeper vanished. `conversation`: it was to continue a session that Claude Code had not saved yet. */
  lost: z.enum(['process', 'conversation']).nullable(),
  stopped: z
    .enum(['timeout', 'idle_timeout', 'max_cost', 'cancel', 'lingering', 'credentials', 'mcp_server'])
    .nullable(),
  endedAt: z.number(),
  seconds: z.number(),
  sessionId: z.string().nullable(),
  result: roundResultSchema.nullable(),
  resultIsError: z.boolean(),
  actions: z.number(),
  workflow: z.string().nullable(),
  stderr: z.string(),
  outcome: outcomeSchema.optional(),
  meter: meterSchema.optional(),
  used: usedSchema.optional(),
  /** The API was not available, and the session goes on after this many seconds. */
  pauseSeconds: z.number().optional(),
  /** The pause is for a usage limit, and ends at this time however late it is begun. */
  resumesAt: z.number().optional(),
});
export type Review = z.infer<typeof reviewSchema>;

const roundSchema = z.object({
  number: z.number(),
  log: z.string(),
  /** The id that it was started or resumed with. */
  sessionId: z.string(),
  resumes: z.boolean(),
  review: reviewSchema.nullable(),
  /** Null until the run store has been looked at. */
  unsettled: z.array(z.string()).nullable(),
  /** The news of those runs, once they have ended and another round is allowed. */
  wake: z.string().nullable(),
});
export type Round = z.infer<typeof roundSchema>;

/** The part of a continued session that earlier commands held. */
export const pastSchema = z.object({
  startedAt: z.string(),
  prompt: z.string(),
  sessionId: z.string(),
  final: z.string().nullable(),
  /** As their record has them. */
  rounds: z.array(z.record(z.string(), z.unknown())),
  meters: z.array(meterSchema),
});
export type Past = z.infer<typeof pastSchema>;

/** Its public record, session.json, is derived from this. */
export const sessionSchema = z.object({
  cwd: z.string(),
  directory: z.string(),
  /** Concorde's run store. */
  store: z.string(),
  startedAt: z.number(),
  rounds: z.array(roundSchema),
  ended: z
    .object({
      end: z.string(),
      at: z.number(),
      extras: z.record(z.string(), z.string()),
      detail: z.string().optional(),
    })
    .nullable(),
  inherited: inheritanceSchema,
  past: pastSchema.optional(),
  /** What Concorde recorded of its workers' cost in the session's runs. */
  workersCostUsd: z.number().nullable().optional(),
  /** Its workers and its failed runs, as its record prints them. */
  work: z.record(z.string(), z.unknown()).optional(),
});
export type Session = z.infer<typeof sessionSchema>;

export const reviewsOf = (session: Session): Review[] => session.rounds.flatMap((round) => round.review ?? []);

export const roundsBefore = (session: Session, round: Round): Round[] =>
  session.rounds.filter(({ number }) => number < round.number);

export const latestSessionId = (session: Session): string | null =>
  reviewsOf(session).findLast((review) => review.sessionId !== null)?.sessionId ?? session.past?.sessionId ?? null;

/** The round did not end by the session's own doing, and the next one goes on with its work. */
export const wasInterrupted = (review: Review | null | undefined): boolean =>
  Boolean(review?.lost || review?.pauseSeconds !== undefined);

const meterOf = ({ meter, result }: Review): Meter =>
  meter ?? { totals: { cost_usd: result?.cost_usd ?? null, tokens: null }, carried: true, final: true, saved: true };

/** With the rounds of its past first. */
export const spendingIn = (session: Session, next?: Meter): Spending =>
  spendingOf([...(session.past?.meters ?? []), ...reviewsOf(session).map(meterOf), ...(next ? [next] : [])]);

/** What this command has spent of --max-cost. */
export function dollarsSpent(session: Session, next?: Meter): number {
  const past = session.past?.meters ?? [];
  const [before, now] = [spendingOf(past), spendingIn(session, next)];
  // What a stopped round spent shows only in the next total, and is not this command's.
  if (past.length > 0 && !before.complete)
    return sumKnown(now.rounds.slice(past.length).map(({ cost_usd }) => cost_usd)) ?? 0;
  return (now.total.cost_usd ?? 0) - (before.total.cost_usd ?? 0);
}

export const secondsSpent = (session: Session): number => reviewsOf(session).reduce((sum, r) => sum + r.seconds, 0);

export const isBudgetSpent = (session: Session): boolean =>
  reviewsOf(session).some(({ stopped }) => stopped === 'timeout' || stopped === 'max_cost');

export function roundFacts(session: Session, review: Review, unsettledRuns: number, now: number): RoundFacts {
  const { resumesAt } = review;
  return {
    lost: review.lost !== null,
    exitedCleanly: (review.exit === 0 && review.stopped === null) || review.stopped === 'lingering',
    hasSession: latestSessionId(session) !== null,
    answered: review.result !== null && !review.resultIsError,
    unsettledRuns,
    pauseSeconds: resumesAt === undefined ? review.pauseSeconds : Math.max(1, Math.ceil((resumesAt - now) / 1000)),
    resumesAt,
  };
}
