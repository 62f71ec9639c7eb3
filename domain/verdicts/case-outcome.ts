// Whether a case could be held.

import type { Answer } from '../common/answer.js';
import type { Outcome } from '../session/outcome.js';
import { failed, invalidatesTest, unjudged } from '../session/outcome.js';
import { accountOf } from './account.js';

/** `sessions` and `answers` are those of its adoption and its work, as far as they came. */
export function outcomeOfCaseRun(graded: Answer | undefined, sessions: Outcome[], answers: Answer[]): Outcome {
  // The tests kept to their time with the reference patch, so a timeout is the change's doing.
  if (graded && 'error' in graded && graded.error.code !== 'grade_timeout')
    return unjudged(graded.error.code, graded.error.detail);
  const limit = answers.map((answer) => accountOf(answer).limit).find((one) => one !== null);
  return (
    sessions.find(invalidatesTest) ??
    (limit && unjudged(limit.cause, limit.detail)) ??
    sessions.at(-1) ??
    failed('adoption', 'The driver did not adopt the project.')
  );
}
