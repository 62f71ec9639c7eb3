// Which trial comes next, and what is left of the budget. Its size grows with the concurrency, not with the trials.
import * as z from 'zod';
import { unpricedTokensOf } from '../concorde/workers.js';
import type { Attempt } from './attempt.js';
import { type Budget, type Outline, trialAt, trialCount } from './campaign.js';
import { type Share, shareOf } from './shares.js';

const entrySchema = z.object({
  trial: z.number(),
  attempt: z.number(),
  /** Its unjudged attempts that count against `retries`. They are forgiven at one `resume`. */
  tries: z.number(),
  wasForgiven: z.boolean().optional(),
  /** The host of its last attempt, which may be what is broken. */
  avoid: z.string().optional(),
});
export type Entry = z.infer<typeof entrySchema>;

const runningSchema = entrySchema.extend({
  /** The lane's count of the trials that it has taken, by which a repeated activity finds its own. */
  turn: z.number(),
  reservedUsd: z.number().nullable(),
  /** For a trial with workers: the part of that which its sessions may spend, and its share of the tokens. */
  sessionUsd: z.number().nullable().optional(),
  reservedTokens: z.number().optional(),
  /** The id of the trial's execution, and, on a host, that host's slot. */
  id: z.string(),
  slot: z.object({ host: z.string(), number: z.number(), queue: z.string() }).nullable(),
});
export type Running = z.infer<typeof runningSchema>;

export const ledgerSchema = z.object({
  version: z.literal(1),
  startedAt: z.number(),
  /** The execution that drives the campaign, since when, and how long earlier ones did. */
  execution: z.string(),
  since: z.number(),
  secondsBefore: z.number(),
  next: z.number(),
  again: z.array(entrySchema),
  running: z.record(z.string(), runningSchema),
  counts: z.object({ passed: z.number(), failed: z.number(), unjudged: z.number() }),
  /** What counts against the budget, and the cost of the dearest attempt's sessions. */
  chargedUsd: z.number(),
  dearestUsd: z.number(),
  /** The dearest attempt with its workers, and the same two figures for tokens at a price of $0. */
  dearestTotalUsd: z.number().default(0),
  chargedTokens: z.number().default(0),
  mostTokens: z.number().default(0),
  /** The highest average of one worker's rounds. Null until a round has ended. */
  dearestRoundUsd: z.number().nullable().default(null),
  hasJudgedConcorde: z.boolean().default(false),
  /** The unjudged attempts in a row, with their tests and the trials that were given up during them. */
  streak: z
    .object({
      cause: z.string(),
      length: z.number(),
      tests: z.array(z.string()).default([]),
      givenUp: z.array(entrySchema),
    })
    .nullable(),
  halt: z.object({ state: z.enum(['paused', 'stopped']), reason: z.string() }).nullable(),
  endedAt: z.number().nullable(),
});
export type Ledger = z.infer<typeof ledgerSchema>;

export const newLedger = (execution: string, now: number): Ledger => ({
  version: 1,
  startedAt: now,
  execution,
  since: now,
  secondsBefore: 0,
  next: 1,
  again: [],
  running: {},
  counts: { passed: 0, failed: 0, unjudged: 0 },
  chargedUsd: 0,
  dearestUsd: 0,
  dearestTotalUsd: 0,
  chargedTokens: 0,
  mostTokens: 0,
  dearestRoundUsd: null,
  hasJudgedConcorde: false,
  streak: null,
  halt: null,
  endedAt: null,
});

export const secondsUsed = ({ secondsBefore, since, endedAt }: Ledger, now: number): number =>
  secondsBefore + ((endedAt ?? now) - since) / 1000;

/** For an execution that goes on after a pause or a stop. What made it pause has spoilt no trial. */
export const reopened = (ledger: Ledger, execution: string, now: number): Ledger => ({
  ...ledger,
  execution,
  since: now,
  secondsBefore: secondsUsed(ledger, now),
  again: ledger.again.map((entry) =>
    entry.tries === 0 || entry.wasForgiven ? entry : { ...entry, tries: 0, wasForgiven: true },
  ),
  streak: null,
  halt: null,
  endedAt: null,
});

export const deadlineOf = ({ since, secondsBefore }: Ledger, { seconds }: Budget): number | null =>
  seconds === null ? null : since + (seconds - secondsBefore) * 1000;

export const hasWork = (ledger: Ledger, outline: Outline): boolean =>
  ledger.again.length > 0 || ledger.next <= trialCount(outline);

/** These say nothing of a trial, so they use up none of its retries. */
export const BUDGET = 'budget';
export const HOST_LOST = 'host_lost';
const MAX_ATTEMPTS = 20;

/** With these, a session stops before it has spent anything unreported. */
const FREE = ['authentication', 'api_refused', 'not_started'];

/**
 * What nobody reported is assumed, up to the trial's share. A session may have spent its whole cap, a worker's round
 * that was cut short as much as the dearest round, and the workers of a lost trial as much as the dearest trial.
 */
function charge(ledger: Ledger, attempt: Attempt, { reservedUsd, sessionUsd = reservedUsd }: Running): void {
  const { costUsd, workersCostUsd, isCostComplete, cause, workers = [] } = attempt;
  for (const { tokens, cost_usd, rounds, usage_complete } of workers) {
    const ended = Math.max(1, usage_complete ? rounds : rounds - 1);
    if (tokens !== null) ledger.dearestRoundUsd = Math.max(ledger.dearestRoundUsd ?? 0, (cost_usd ?? 0) / ended);
  }
  const known = (costUsd ?? 0) + (workersCostUsd ?? 0);
  const isLost = attempt.directory === null;
  const isSessionKnown = isCostComplete || (FREE.includes(cause) && workers.length === 0);
  const cutShort = workers.filter(({ usage_complete }) => !usage_complete).length;
  const assumed =
    (isSessionKnown ? (costUsd ?? 0) : (sessionUsd ?? 0)) +
    (isLost && !isSessionKnown ? ledger.dearestTotalUsd : (workersCostUsd ?? 0)) +
    cutShort * (ledger.dearestRoundUsd ?? sessionUsd ?? 0);
  const tokens = unpricedTokensOf(workers);
  ledger.chargedUsd += Math.max(known, Math.min(assumed, reservedUsd ?? assumed));
  ledger.chargedTokens += isLost ? ledger.mostTokens : tokens;
  ledger.dearestUsd = Math.max(ledger.dearestUsd, costUsd ?? 0);
  ledger.dearestTotalUsd = Math.max(ledger.dearestTotalUsd, known);
  ledger.mostTokens = Math.max(ledger.mostTokens, tokens);
}

/** Counts the attempt that a lane has finished. */
export function settle(ledger: Ledger, lane: string, attempt: Attempt, { retries, pauseAfter, tests }: Outline): void {
  const running = ledger.running[lane] as Running;
  const { status, cause, detail } = attempt;
  delete ledger.running[lane];
  charge(ledger, attempt, running);
  if (status !== 'unjudged') {
    ledger.counts[status] += 1;
    ledger.hasJudgedConcorde ||= running.sessionUsd !== undefined;
    ledger.streak = null;
    return;
  }
  const { trial, tries, wasForgiven, slot } = running;
  const entry = { trial, attempt: running.attempt + 1, tries, wasForgiven, avoid: slot?.host };
  if (cause === BUDGET || ledger.endedAt !== null || (cause === HOST_LOST && entry.attempt <= MAX_ATTEMPTS)) {
    ledger.again.push(entry);
    return;
  }
  const streak = ledger.streak?.cause === cause ? ledger.streak : { cause, length: 0, tests: [], givenUp: [] };
  ledger.streak = streak;
  streak.length += 1;
  streak.tests = [...new Set([...streak.tests, attempt.test])];
  if (entry.tries < retries) ledger.again.push({ ...entry, tries: entry.tries + 1 });
  else {
    if (!wasForgiven) streak.givenUp.push({ ...entry, tries: tries + 1 });
    ledger.counts.unjudged += 1;
  }
  // One broken test among several does not hold the others up.
  if (streak.length < pauseAfter || streak.tests.length < Math.min(2, tests.length)) return;
  ledger.counts.unjudged -= streak.givenUp.length;
  ledger.again.push(...streak.givenUp.splice(0));
  ledger.halt ??= {
    state: 'paused',
    reason: `${streak.length} attempts in a row were unjudged, for ${cause}. The last: ${detail}`,
  };
}

export type Decision = ({ take: Entry } & Share) | 'wait' | 'end';

/** Cost is reported late, so a trial starts only with a share of what no running one has reserved. */
export function decide(ledger: Ledger, outline: Outline, budget: Budget, now: number): Decision {
  if (ledger.halt || !hasWork(ledger, outline) || now >= (deadlineOf(ledger, budget) ?? Number.POSITIVE_INFINITY))
    return 'end';
  const take = ledger.again[0] ?? { trial: ledger.next, attempt: 1, tries: 0 };
  const share = shareOf(ledger, outline, budget, trialAt(outline, take.trial).arm.commit !== null);
  return typeof share === 'string' ? share : { take, ...share };
}

export function take(ledger: Ledger, lane: string, running: Running): void {
  if (ledger.again.shift() === undefined) ledger.next += 1;
  ledger.running[lane] = running;
}

/** After `rejudge`: a trial that has a verdict now is not run again. `last` holds the last attempt of each trial. */
export function recount(ledger: Ledger, last: Attempt[], outline: Outline): void {
  const judged = new Set(last.filter(({ status }) => status !== 'unjudged').map(({ trial }) => trial));
  ledger.again = ledger.again.filter(({ trial }) => !judged.has(trial));
  const waiting = new Set(ledger.again.map(({ trial }) => trial));
  ledger.counts = { passed: 0, failed: 0, unjudged: 0 };
  for (const { trial, status } of last) if (!waiting.has(trial)) ledger.counts[status] += 1;
  if (!hasWork(ledger, outline)) ledger.halt = null;
}
