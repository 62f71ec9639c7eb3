// A campaign's trials one by one, those that run or wait too.
import type { Attempt } from '../../domain/campaign/attempt.js';
import { type Outline, trialAt, trialCount } from '../../domain/campaign/campaign.js';
import { totalCostOf } from '../../domain/campaign/cells.js';
import { begunIn, CANCELLED, hostOf, type Running } from '../../domain/campaign/ledger.js';
import { unreadable } from '../../domain/campaign/no-result.js';
import { lastAttempts, rootCauseIn } from '../../domain/campaign/root-causes.js';
import { dollarsOf } from '../../domain/claude/spending.js';
import { E2eError } from '../../domain/common/errors.js';
import { groupBy } from '../../domain/common/lists.js';
import { utcSeconds } from '../../domain/common/time.js';
import type { TrialEntry } from '../../domain/results/campaigns.js';
import { briefly } from '../../domain/verdicts/verdict.js';
import { Execution } from '../../engine/executions/execution.js';
import { hostHome } from '../../engine/executions/home.js';
import { blankAttempt } from './settle.js';
import type { Campaign, Which } from './store.js';

export const trialId = (campaign: Pick<Campaign, 'id'>, trial: number): string => `${campaign.id}/${trial}`;

/** Null if it ran on another machine, or was cleaned away. */
export const localExecution = (home: string, id: string): Execution | null =>
  [home, hostHome(home)].flatMap((one) => Execution.readable(one, [id]))[0] ?? null;

/** An attempt is in the store a moment before the ledger counts it. */
export const runningIn = (campaign: Campaign): Running[] =>
  begunIn(campaign.ledger()).filter((running) => campaign.attempt(running) === null);

export function requireTrial(campaign: Campaign, trial: number): void {
  const count = trialCount(campaign.outline());
  if (trial >= 1 && trial <= count) return;
  const advice = `\`concorde-e2e campaign trials ${campaign.id}\` lists them.`;
  throw new E2eError('no_execution', `${campaign.id} has the trials 1 to ${count}, and no ${trial}. ${advice}`);
}

/** One that cannot be read is there as unjudged, so that neither an earlier attempt nor "pending" is taken for its verdict. */
export function attemptsOrDamage(campaign: Campaign, only?: number): Attempt[] {
  const damaged: Attempt[] = [];
  const note = (why: string, which: Which): void => {
    damaged.push(blankAttempt(campaign.outline(), which, unreadable(why)));
  };
  const intact = campaign.attempts(note, only);
  return [...intact, ...damaged].sort((a, b) => a.trial - b.trial || a.attempt - b.attempt);
}

function pendingEntry(campaign: Campaign, outline: Outline, trial: number, attempts: Attempt[]): TrialEntry {
  const { test, arm, repeat } = trialAt(outline, trial);
  return {
    ...{ id: trialId(campaign, trial), test: outline.tests[test]?.name ?? '', arm: arm.name, repeat },
    ...{ status: 'pending', cause: null, root_cause: null, directory: null, attempts: attempts.length },
    ...{ total_cost_usd: dollarsOf(attempts.map(totalCostOf)), host: null, execution: null },
    ...{ started_at: null, ended_at: null },
  };
}

function endedFields(last: Attempt): Partial<TrialEntry> {
  const { status, cause, directory, host, execution = null } = last;
  return {
    ...{ status, cause, directory, host: host || null, execution },
    root_cause: status === 'passed' ? null : briefly(rootCauseIn(last)),
    ...{ started_at: utcSeconds(last.startedAt), ended_at: utcSeconds(last.endedAt) },
  };
}

function runningFields(home: string, running: Running): Partial<TrialEntry> {
  const record = localExecution(home, running.id)?.record;
  return {
    ...{ status: 'running', attempts: running.attempt, host: hostOf(running), execution: running.id },
    directory: record?.request.command === 'trial' ? record.request.directory : null,
    started_at: record ? utcSeconds(record.createdAt) : null,
  };
}

/** All of them, or only one. */
export function trialEntries(home: string, campaign: Campaign, only?: number): TrialEntry[] {
  const [outline, cancelled] = [campaign.outline(), campaign.cancelled()];
  const saved = new Set(campaign.ledger().saved);
  const running = new Map(runningIn(campaign).map((one) => [one.trial, one]));
  const attempts = groupBy(attemptsOrDamage(campaign, only), ({ trial }) => trial);
  const numbers = only === undefined ? Array.from({ length: trialCount(outline) }, (_, index) => index + 1) : [only];
  return numbers.map((trial) => {
    const [own, now] = [attempts.get(trial) ?? [], running.get(trial)];
    const [entry, last] = [pendingEntry(campaign, outline, trial, own), own.at(-1)];
    if (now) return { ...entry, ...runningFields(home, now) };
    if (last) return { ...entry, ...endedFields(last) };
    if (saved.has(trial)) return { ...entry, status: 'saved' };
    return cancelled.has(trial) ? { ...entry, status: 'unjudged', cause: CANCELLED } : entry;
  });
}

/** The names of the tests of which a trial failed. */
export function failedTests(campaign: Campaign): string[] {
  const last = lastAttempts(campaign.attempts());
  const failed = last.filter(({ status }) => status === 'failed');
  if (failed.length > 0) return [...new Set(failed.map(({ test }) => test))];
  const advice = last.some(({ status, cause }) => status === 'unjudged' && cause !== CANCELLED)
    ? ` For its unjudged trials, run \`concorde-e2e resume ${campaign.id} --unjudged\`.`
    : '';
  throw new E2eError('nothing_failed', `No trial of ${campaign.id} has failed.${advice}`);
}
