import { type Explanation, explained, explanationSchema } from '../../domain/case/explanation.js';
import { type GradeFlag, type Remarks, remarksSchema } from '../../domain/case/record-schema.js';
import type { TrialVerdict } from '../../domain/verdicts/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readIntact, writeRecord } from '../../system/files/json.js';

const FILE = 'explanation.json';

export function keepExplanation(execution: Execution, explanation: Explanation | null): void {
  if (explanation) writeRecord(execution.file(FILE), execution.redact(explanation));
}

const REMARKS = 'remarks.json';

export function keepRemarks(execution: Execution, remarks: Remarks): void {
  if (remarks.flags.length > 0 || remarks.applied_by !== null)
    writeRecord(execution.file(REMARKS), execution.redact(remarks));
}

export const remarksOf = (grade: Execution): Remarks =>
  readIntact(grade.file(REMARKS), remarksSchema) ?? { flags: [], applied_by: null };

/** For `case run`, whose grade may not have run. */
export const gradeFlagsOf = (grade: Execution | null): GradeFlag[] =>
  (grade ? remarksOf(grade).flags : []).map((text) => ({
    step: 'grade',
    round: 0,
    touched: 'test_harness',
    in: 'change',
    text,
  }));

/** By the last grade among an execution and its parts. */
export const withExplanation = (execution: Execution | null, verdict: TrialVerdict): TrialVerdict =>
  verdict.status === 'failed' && execution
    ? explained(
        verdict,
        execution
          .family()
          .flatMap((one) => readIntact(one.file(FILE), explanationSchema) ?? [])
          .at(-1) ?? null,
      )
    : verdict;
