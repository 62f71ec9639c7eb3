// The verdict of a test's judge: a program that is run in the project, once the test's own checks have passed.

import { byChecks, noVerdict } from './checks.js';
import type { TrialVerdict } from './verdict.js';

export const JUDGE_NOT_RUN = 'judge_not_run';

/** `status` is null if the program never started, and negative for a signal. */
export function judgeVerdict(status: number | null, said: string, wasOverdue: boolean): TrialVerdict {
  if (status === null) return noVerdict(JUDGE_NOT_RUN, `The judge could not be started: ${said}`);
  if (status < 0 && !wasOverdue) return noVerdict(JUDGE_NOT_RUN, `The judge was killed by signal ${-status}.`);
  const how = wasOverdue ? 'was stopped at its time limit' : `exited with status ${status}`;
  const detail = `The judge ${how}${said.trim() ? `: ${said.trim()}` : '.'}`;
  return byChecks([{ check: 'judge', passed: status === 0 && !wasOverdue, detail }], detail);
}

export const withJudge = (own: TrialVerdict, judged: TrialVerdict): TrialVerdict => ({
  ...judged,
  checks: [...own.checks, ...judged.checks],
});

export const JUDGE_LOST = noVerdict(JUDGE_NOT_RUN, 'The judge kept losing its process.');
