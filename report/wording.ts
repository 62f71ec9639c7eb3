// The figures and sentences that the formats share.

import type { Attempt } from '../domain/campaign/attempt.js';
import type { Cell, Difference, Summary } from '../domain/campaign/summary.js';
import type { TrialStatus } from '../domain/verdicts/verdict.js';
import { groupBy, type Report } from './model.js';

export type Tone = TrialStatus | Difference['verdict'];

export const TONES: Record<Tone, { sign: string; word: string }> = {
  passed: { sign: '✓', word: 'Passed' },
  failed: { sign: '✕', word: 'Failed' },
  unjudged: { sign: '?', word: 'Unjudged' },
  better: { sign: '▲', word: 'Better' },
  worse: { sign: '▼', word: 'Worse' },
  too_few_trials: { sign: '≈', word: 'Too few trials' },
};

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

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

export interface Finding {
  tone: Tone;
  headline: string;
  detail: string;
}

/** The verdict: a finding for each comparison, or else one for the whole. */
export function findingsOf({ summary, trials }: Report): Finding[] {
  if (summary === null) {
    return trials.map(({ last: { status, cause, detail } }) => ({
      tone: status,
      headline: cause === '' || cause === status ? TONES[status].word : `${TONES[status].word}: ${cause}`,
      detail,
    }));
  }
  if (summary.comparisons.length === 0) return [passCount(summary)];
  return summary.comparisons.map(({ verdict, baseline, candidate, detail }) => ({
    tone: verdict,
    headline:
      verdict === 'too_few_trials'
        ? `Too few trials to tell ${candidate.name} from ${baseline.name}`
        : `${candidate.name} is ${verdict} than ${baseline.name}`,
    detail,
  }));
}

function passCount({ totals: { passed, failed, unjudged } }: Summary): Finding {
  const detail = unjudged > 0 ? `Not counted: ${count(unjudged, 'unjudged trial')}.` : '';
  if (passed + failed === 0) return { tone: 'unjudged', headline: 'No trial has been judged', detail };
  const headline = `${passed} of ${count(passed + failed, 'judged trial')} passed`;
  return { tone: failed > 0 ? 'failed' : 'passed', headline, detail };
}
