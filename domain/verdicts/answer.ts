// What holds for every command's answer, before its own rule looks at its result.

import type { Answer } from '../common/answer.js';
import type { ErrorBody } from '../common/errors.js';
import { invalidatesTest } from '../session/outcome.js';
import { type Account, accountOf, unlessDisturbed } from './account.js';
import { failedAt, noVerdict, withEvidence } from './checks.js';
import { verdictOfError } from './error.js';
import type { TrialVerdict } from './verdict.js';

export interface Rule {
  verdict(value: unknown, account: Account): TrialVerdict;
  /** What an error holds that is to be judged as a result, such as what the subject left at a limit. */
  asResult?(error: ErrorBody, account: Account): unknown;
}

function ownVerdict(rule: Rule, answer: Answer, account: Account): TrialVerdict {
  if ('value' in answer) return rule.verdict(answer.value, account);
  const { limit } = account;
  const left = rule.asResult?.(answer.error, account);
  if (left) return rule.verdict(left, account);
  return unlessDisturbed(account, limit ? failedAt(limit.cause, limit.detail) : verdictOfError(answer.error, account));
}

export function verdictBy(rule: Rule, answer: Answer): TrialVerdict {
  const account = accountOf(answer);
  const own = ownVerdict(rule, answer, account);
  const { outcome } = account;
  const verdict = outcome && invalidatesTest(outcome) ? noVerdict(outcome.cause, outcome.detail, own.checks) : own;
  const { session, log, file, directory } = 'error' in answer ? answer.error : answer.value;
  return withEvidence(verdict, session, log, file, directory);
}
