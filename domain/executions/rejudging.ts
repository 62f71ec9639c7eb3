// Which kept trials `campaign rejudge` looks at, and which of its verdicts stand.

import type { Attempt } from '../campaign/attempt.js';
import type { Answer } from '../common/answer.js';
import { labelOf } from '../common/answer.js';
import type { Test } from '../kinds/index.js';
import { failedAt } from '../verdicts/checks.js';
import { JUDGE_NOT_RUN } from '../verdicts/judge.js';
import type { TrialVerdict } from '../verdicts/verdict.js';
import { verdictOfAnswer } from './verdict.js';

/** Its test was held, so there is something to judge. */
export const wasHeld = ({ status, cause, checks }: Attempt): boolean =>
  cause === JUDGE_NOT_RUN || (status !== 'unjudged' && checks.length > 0 && cause !== 'adoption');

/** A saved error chain that leads to a provider takes a verdict back. A check that cannot be repeated does not. */
export const replacesVerdict = ({ type }: Test, own: TrialVerdict, withJudge: TrialVerdict): boolean =>
  withJudge.status !== 'unjudged' ||
  (type === 'workflow' && own.status === 'unjudged' && own.cause !== 'unknown_result');

export const needsControl = (grade: Answer): boolean => labelOf(grade) === 'grade_timeout';

/** As in `case run`, a timeout is the change's doing if the reference patch keeps to the limit. */
export const verdictOfRegrade = (grade: Answer, control: Answer | null): TrialVerdict =>
  'error' in grade && control && labelOf(control) === 'valid'
    ? failedAt(grade.error.code, grade.error.detail)
    : verdictOfAnswer('grade', grade);
