// The verdict of a trial, from what its parts answered and how it ended.

import { isPastDeadline, OUT_OF_TIME, shareUsedUp } from '../campaign/budget-stop.js';
import type { Assignment } from '../campaign/campaign.js';
import { BUDGET, HOST_LOST } from '../campaign/ledger.js';
import type { Answer } from '../common/answer.js';
import type { ErrorBody } from '../common/errors.js';
import type { Test } from '../kinds/index.js';
import { verdictOfTest } from '../kinds/index.js';
import type { Limits } from '../session/limits.js';
import { accountOf } from '../verdicts/account.js';
import { noVerdict, withEvidence } from '../verdicts/checks.js';
import { verdictOfError } from '../verdicts/error.js';
import { JUDGE_LOST, withJudge } from '../verdicts/judge.js';
import type { TrialVerdict } from '../verdicts/verdict.js';
import type { RequestOf } from './request.js';
import { verdictOfAnswer } from './verdict.js';

/** The answers of a trial's parts. Each is missing until that part has ended. */
export interface TrialAnswers {
  prepare?: Answer;
  test?: Answer;
  evaluate?: Answer;
  testEndedAt: number;
}

/** What the trial's test answered, with a later evaluation of what it left. Null if it was never held to an end. */
export function answerOfTest({ type }: Test, { test: answer, evaluate: evaluated }: TrialAnswers): Answer | null {
  if (answer === undefined || 'value' in answer || type !== 'dogfood') return answer ?? null;
  if (evaluated === undefined) return accountOf(answer).limit ? null : answer;
  return 'value' in evaluated ? { error: { ...answer.error, evaluation: evaluated.value } } : evaluated;
}

/** `ownLimits` gives the limits in the campaign's file. */
export function verdictBeforeJudge(
  trial: Assignment,
  answers: TrialAnswers,
  ownLimits: () => Limits,
): TrialVerdict | null {
  const answer = answerOfTest(trial.test, answers);
  if (answer === null) return null;
  const verdict = verdictOfTest(trial.test, answer);
  const account = accountOf(answer);
  if (account.limit === null) return verdict;
  if (isPastDeadline(trial, answers.testEndedAt)) return OUT_OF_TIME;
  const share = shareUsedUp(trial, ownLimits(), account);
  return share === null ? verdict : noVerdict(BUDGET, share);
}

export interface TrialFacts {
  prepared: Answer | undefined;
  /** Before its judge, and the judge's own. Null for one that was never reached. */
  own: TrialVerdict | null;
  judged: TrialVerdict | null;
  /** What ended the trial's workflow early. */
  error: ErrorBody | null;
  fullDisk: ErrorBody | null;
  isHostLost: boolean;
  endedAt: number;
}

/** Null if the trial ended before its last step had given one. */
function reachedVerdict({ judge }: Test, { prepared, own, judged }: TrialFacts): TrialVerdict | null {
  if (prepared && 'error' in prepared) return verdictOfAnswer('prepare', prepared);
  if (own?.status !== 'passed' || judge === undefined) return own;
  return judged && withJudge(own, judged);
}

export function verdictOfTrial(trial: RequestOf<'trial'>, facts: TrialFacts): TrialVerdict {
  const { error, fullDisk } = facts;
  if (facts.isHostLost) return noVerdict(HOST_LOST, "The host's lease lapsed, and it stopped the trial.");
  const reached =
    reachedVerdict(trial.test, facts) ?? (error ? verdictOfError(error, accountOf({ error })) : JUDGE_LOST);
  // On a full disk anything fails, a judge too.
  const verdict =
    fullDisk && reached.status === 'failed' ? noVerdict(fullDisk.code, fullDisk.detail, reached.checks) : reached;
  const isLate = verdict.status === 'unjudged' && isPastDeadline(trial, facts.endedAt);
  return withEvidence(isLate ? OUT_OF_TIME : verdict, trial.directory);
}
