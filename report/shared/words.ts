// The words that the page's script needs too.
import type { Difference, ReplayEntry } from '../../domain/campaign/summary.js';
import type { TrialStatus } from '../../domain/verdicts/verdict.js';

export type Tone = TrialStatus | Difference['verdict'] | ReplayEntry['replay'] | 'running';

export const TONES: Record<Tone, { sign: string; word: string }> = {
  passed: { sign: '✓', word: 'Passed' },
  failed: { sign: '✕', word: 'Failed' },
  unjudged: { sign: '?', word: 'Unjudged' },
  running: { sign: '…', word: 'Running' },
  better: { sign: '▲', word: 'Better' },
  worse: { sign: '▼', word: 'Worse' },
  too_few_trials: { sign: '≈', word: 'Too few trials' },
  same: { sign: '=', word: 'Same' },
  changed: { sign: '≠', word: 'Changed' },
  incomplete: { sign: '◐', word: 'Incomplete' },
  pending: { sign: '…', word: 'Pending' },
};

export const count = (number: number, noun: string, plural = `${noun}s`): string =>
  `${number.toLocaleString('en')} ${number === 1 ? noun : plural}`;
