// Which trial comes next, and what is left of the budget. Its size grows with the concurrency, and with the
// trials only if the campaign decides by their results.

import * as z from 'zod';
import { probeSchema } from '../bisect/schema.js';
import { INVALID_SCENARIO } from '../verdicts/error.js';
import type { Attempt } from './attempt.js';
import { type Budget, isReplayTrial, type Outline, trialAt, trialCount } from './campaign.js';
import { charge } from './charge.js';
import { BUILD_FAILED, isAdaptive, outcomeSchema, outcomesOf } from './outcomes.js';
import { type Share, shareOf } from './shares.js';
import { allowedAtOnce, throttleAfter } from './throttle.js';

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
  /** The most trials that have run at once while it did. */
  peak: z.number().optional(),
  /** The id of the trial's execution. */
  id: z.string(),
  /** No host has taken it yet, so it has no execution. */
  waits: z.boolean().optional(),
  /** The host that took it. Older ledgers have only its id and its queue. */
  slot: z
    .object({
      host: z.string(),
      queue: z.string(),
      name: z.string().optional(),
      leaseSeconds: z.number().optional(),
      /** Unused, but an older release cannot read a ledger without it. */
      number: z.number().optional(),
    })
    .nullable(),
  /** What was left of the campaign's time as it began. A host counts that on its own clock. */
  msLeft: z.number().nullable().optional(),
});
export type Running = z.infer<typeof runningSchema>;

export const hostOf = ({ slot }: Running): string | null => slot && (slot.name ?? slot.host);

/** `cause` is `budget`, that of the unjudged attempts, or an error's code. The first ledgers gave only the reason. */
const haltSchema = z
  .object({ state: z.enum(['paused', 'stopped']), reason: z.string(), cause: z.string().optional() })
  .transform(({ cause, ...halt }) => ({
    ...halt,
    cause: cause ?? (halt.reason.startsWith('Its budget') ? 'budget' : halt.state),
  }));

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
      /** Only in a bisection. */
      commits: z.array(z.string()).optional(),
      givenUp: z.array(entrySchema),
    })
    .nullable(),
  /** How many trials may run at once, since the provider refused workers. It grows by fractions. Null if all may. */
  throttle: z.number().nullable().default(null),
  /** The tests whose scenario has proved wrong, and has paused the campaign once. */
  invalidTests: z.array(z.string()).default([]),
  outcomes: z.record(z.string(), outcomeSchema).optional(),
  /** The trials that `stop_early` has spared. */
  saved: z.array(z.number()).optional(),
  /** What a bisection wants after the trials that it has chosen. Null once it has its answer. */
  wanted: probeSchema.or(z.literal('wait')).nullable().optional(),
  halt: haltSchema.nullable(),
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
  throttle: null,
  invalidTests: [],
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

const hasQueue = (ledger: Ledger, outline: Outline): boolean =>
  ledger.again.length > 0 || ledger.next <= trialCount(outline);

export const hasWork = (ledger: Ledger, outline: Outline): boolean =>
  hasQueue(ledger, outline) || (outline.bisection !== undefined && ledger.wanted !== null);

/** These say nothing of a trial, so they use up none of its retries. */
export const BUDGET = 'budget';
export const HOST_LOST = 'host_lost';
const MAX_ATTEMPTS = 20;

export const CANCELLED = 'cancelled';

/** Whether a trial was cancelled by itself, and not with its campaign. */
export const wasCancelledAlone = (ledger: Ledger, { cause }: Attempt): boolean =>
  cause === CANCELLED && ledger.endedAt === null;

function giveUpInvalid(ledger: Ledger, { test, cause, detail }: Attempt): void {
  ledger.counts.unjudged += 1;
  if (ledger.invalidTests.includes(test)) return;
  ledger.invalidTests.push(test);
  const reason = `The test "${test}" cannot be held: ${detail} Mend the scenario, and start a new campaign. For the other tests,`;
  ledger.halt ??= { state: 'paused', cause, reason };
}

/** Counts the attempt that a lane has finished. */
export function settle(ledger: Ledger, lane: string, attempt: Attempt, outline: Outline): void {
  const { retries, pauseAfter, tests, concurrency } = outline;
  const running = ledger.running[lane] as Running;
  const { status, cause, detail } = attempt;
  delete ledger.running[lane];
  if (isAdaptive(outline)) ledger.outcomes = { ...ledger.outcomes, ...outcomesOf([attempt]) };
  // A replay spends nothing, and says nothing of the provider.
  const isLive = !isReplayTrial(outline, running.trial);
  if (isLive) charge(ledger, attempt, running);
  const wasCrowded = isLive && throttleAfter(ledger, attempt, running, concurrency);
  if (status !== 'unjudged') {
    ledger.counts[status] += 1;
    ledger.hasJudgedConcorde ||= running.sessionUsd !== undefined;
    ledger.streak = null;
    return;
  }
  if (wasCancelledAlone(ledger, attempt) || cause === BUILD_FAILED) {
    ledger.counts.unjudged += 1;
    return;
  }
  if (cause === INVALID_SCENARIO) {
    giveUpInvalid(ledger, attempt);
    return;
  }
  const { trial, tries, wasForgiven, slot } = running;
  const entry = { trial, attempt: running.attempt + 1, tries, wasForgiven, avoid: slot?.host };
  const isOurs = (cause === HOST_LOST || wasCrowded) && entry.attempt <= MAX_ATTEMPTS;
  if (cause === BUDGET || ledger.endedAt !== null || isOurs) {
    ledger.again.push(entry);
    return;
  }
  const streak: Ledger['streak'] =
    ledger.streak?.cause === cause ? ledger.streak : { cause, length: 0, tests: [], givenUp: [] };
  ledger.streak = streak;
  streak.length += 1;
  streak.tests = [...new Set([...streak.tests, attempt.test])];
  if (outline.bisection) streak.commits = [...new Set([...(streak.commits ?? []), attempt.arm])];
  if (entry.tries < retries) ledger.again.push({ ...entry, tries: entry.tries + 1 });
  else {
    if (!wasForgiven) streak.givenUp.push({ ...entry, tries: tries + 1 });
    ledger.counts.unjudged += 1;
  }
  // One broken test among several does not hold the others up, and a bisection skips one broken commit.
  if (streak.length < pauseAfter || streak.commits?.length === 1 || streak.tests.length < Math.min(2, tests.length))
    return;
  ledger.counts.unjudged -= streak.givenUp.length;
  ledger.again.push(...streak.givenUp.splice(0));
  ledger.halt ??= {
    state: 'paused',
    cause,
    reason: `${streak.length} attempts in a row were unjudged, for ${cause}. The last: ${detail}`,
  };
}

export type Decision = ({ take: Entry } & Share) | 'wait' | 'end';

/** Cost is reported late, so a trial starts only with a share of what no running one has reserved. */
export function decide(ledger: Ledger, outline: Outline, budget: Budget, now: number): Decision {
  if (ledger.halt || !hasWork(ledger, outline) || now >= (deadlineOf(ledger, budget) ?? Number.POSITIVE_INFINITY))
    return 'end';
  if (Object.keys(ledger.running).length >= allowedAtOnce(ledger)) return 'wait';
  if (!hasQueue(ledger, outline) && ledger.wanted === 'wait') return 'wait';
  const take = ledger.again[0] ?? { trial: ledger.next, attempt: 1, tries: 0 };
  if (isReplayTrial(outline, take.trial)) return { take, reservedUsd: 0 };
  const hasWorkers = outline.bisection !== undefined || trialAt(outline, take.trial).arm.commit !== null;
  const share = shareOf(ledger, outline, budget, hasWorkers);
  return typeof share === 'string' ? share : { take, ...share };
}

export function take(ledger: Ledger, lane: string, running: Running): void {
  if (ledger.again.shift() === undefined) ledger.next += 1;
  ledger.running[lane] = running;
  const all = begunIn(ledger);
  for (const one of all) one.peak = Math.max(one.peak ?? 1, all.length);
}

export const begunIn = ({ running }: Ledger): Running[] => Object.values(running).filter(({ waits }) => !waits);

/** Makes a trial that no host has taken the next one again. Says whether the lane had such a trial. */
export function putBack(ledger: Ledger, lane: string): boolean {
  const running = ledger.running[lane];
  if (!running?.waits) return false;
  ledger.again.unshift(entrySchema.parse(running));
  delete ledger.running[lane];
  return true;
}

/** After `rejudge`: a trial that has a verdict now is not run again. `last` holds the last attempt of each trial. */
export function recount(ledger: Ledger, last: Attempt[], outline: Outline): void {
  const judged = new Set(last.filter(({ status }) => status !== 'unjudged').map(({ trial }) => trial));
  ledger.again = ledger.again.filter(({ trial }) => !judged.has(trial));
  const waiting = new Set(ledger.again.map(({ trial }) => trial));
  ledger.counts = { passed: 0, failed: 0, unjudged: 0 };
  for (const { trial, status } of last) if (!waiting.has(trial)) ledger.counts[status] += 1;
  if (isAdaptive(outline)) ledger.outcomes = outcomesOf(last);
  if (!hasWork(ledger, outline)) ledger.halt = null;
}

/** Takes cancelled trials out of the queue. Returns those among them that never had an attempt. */
export function dropCancelled(ledger: Ledger, cancelled: Set<number>, outline: Outline): number[] {
  const [again, unbegun] = [ledger.again.filter(({ trial }) => !cancelled.has(trial)), [] as number[]];
  for (; cancelled.has(ledger.next) && ledger.next <= trialCount(outline); ledger.next += 1) unbegun.push(ledger.next);
  ledger.counts.unjudged += ledger.again.length - again.length + unbegun.length;
  const takenBack = ledger.again.filter(({ trial, attempt }) => attempt === 1 && cancelled.has(trial));
  ledger.again = again;
  return [...takenBack.map(({ trial }) => trial), ...unbegun];
}

/** Puts the trials that were given up as unjudged back in the queue. `last` holds the last attempt of each trial. */
export function requeueUnjudged(ledger: Ledger, last: Attempt[]): void {
  const waiting = new Set(ledger.again.map(({ trial }) => trial));
  const givenUp = last.filter(({ trial, status }) => status === 'unjudged' && !waiting.has(trial));
  ledger.again.push(...givenUp.map(({ trial, attempt }) => ({ trial, attempt: attempt + 1, tries: 0 })));
  ledger.counts.unjudged -= givenUp.length;
}
