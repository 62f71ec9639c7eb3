// The words that the page's script needs too.
import type { Difference } from '../../domain/campaign/summary.js';
import type { TrialStatus } from '../../domain/verdicts/verdict.js';

export type Tone = TrialStatus | Difference['verdict'] | 'running';

export const TONES: Record<Tone, { sign: string; word: string }> = {
  passed: { sign: '✓', word: 'Passed' },
  failed: { sign: '✕', word: 'Failed' },
  unjudged: { sign: '?', word: 'Unjudged' },
  running: { sign: '…', word: 'Running' },
  better: { sign: '▲', word: 'Better' },
  worse: { sign: '▼', word: 'Worse' },
  too_few_trials: { sign: '≈', word: 'Too few trials' },
};

export const count = (number: number, noun: string, plural = `${noun}s`): string =>
  `${number.toLocaleString('en')} ${number === 1 ? noun : plural}`;
