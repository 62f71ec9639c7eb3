// The figures and sentences that the formats share.

import type { Attempt } from '../domain/campaign/attempt.js';
import type { Cell, Saving, Summary } from '../domain/campaign/summary.js';
import { groupBy } from '../domain/common/lists.js';

/** Rounding never turns "nearly" into "always" or "never". */
export function percent(rate: number | null): string {
  if (rate === null) return 'unknown';
  if (rate > 1e-9 && rate < 0.005) return '<1%';
  return rate >= 0.995 && rate < 1 - 1e-9 ? '>99%' : `${Math.round(rate * 100)}%`;
}

export const range = (interval: Cell['interval']): string =>
  interval === null ? 'unknown' : `${percent(interval[0])} to ${percent(interval[1])}`;

export function dollars(amount: number | null, isComplete = true): string {
  if (amount === null || (amount === 0 && !isComplete)) return 'unknown';
  const figure = amount > 0 && amount < 0.001 ? '<$0.001' : `$${amount.toFixed(amount > 0 && amount < 0.1 ? 3 : 2)}`;
  return isComplete ? figure : `at least ${figure}`;
}

export function duration(seconds: number | null): string {
  if (seconds === null) return 'unknown';
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  if (minutes === 0) return `${whole} s`;
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** As 2026-10-08 06:00:00 UTC. */
export const instant = (iso: string): string => iso.replace(/^([\d-]+)T([\d:]+)(\.\d+)?Z$/, '$1 $2 UTC');

export const secondsOf = ({ startedAt, endedAt }: Attempt): number => Math.max(0, endedAt - startedAt) / 1000;

export const chance = (p: number): string => (p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`);

/** As "3 in main, 1 in next". */
export const spread = (results: Attempt[], field: 'arm' | 'test'): string =>
  [...groupBy(results, (result) => result[field])].map(([name, { length }]) => `${length} in ${name}`).join(', ');

export function unfinishedNotice(summary: Summary | null): string | null {
  if (summary === null || summary.state === 'finished') return null;
  const state = summary.state === 'running' ? 'still running' : summary.state;
  return `The campaign is ${state}, so these results are partial. ${summary.reason ?? ''}`.trim();
}

export function savingText({ saved_trials, planned_trials, saved_usd }: Saving): string {
  const worth = saved_usd ? `, about ${dollars(saved_usd)}` : '';
  return `Stopping early saved ${saved_trials} of ${planned_trials} trials${worth}.`;
}
