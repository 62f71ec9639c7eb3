// Why a case is unresolved. The record of a grade is closed, so this is kept beside it.
import * as z from 'zod';
import type { TrialVerdict } from '../verdicts/verdict.js';
import type { Doubted } from './doubts.js';
import type { RunBlocker, TestRun } from './grade.js';
import type { Verdict } from './record-schema.js';
import { matchesOf } from './test-report.js';

export const explanationSchema = z.object({ code: z.string(), detail: z.string(), traceback: z.string() });
export type Explanation = z.infer<typeof explanationSchema>;

/** Pytest marks the lines of an exception with an E. */
const exceptionOf = (output: string): string =>
  (output.trim().split('\n').at(-1) ?? '').replace(/^E\s+/, '').slice(0, 500);

/** By a pass that does not count, a test that failed, or what kept the tests from running. Null if none of them said anything. */
export function explanationOf(
  run: TestRun,
  verdict: Verdict,
  blocker: RunBlocker | null,
  doubts: Doubted[],
): Explanation | null {
  const refused = doubts.find(({ countsAs }) => countsAs);
  if (refused) return { code: 'test_evaded', detail: refused.text, traceback: '' };
  const notPassed = Object.keys({ ...verdict.fail_to_pass.not_passed, ...verdict.pass_to_pass.not_passed });
  const failed = notPassed.flatMap((id) => matchesOf(id, run.tests).tests).find(({ failure }) => failure);
  if (failed?.failure) {
    const { message, traceback } = failed.failure;
    return { code: 'test_failed', detail: `${failed.test}: ${message}`, traceback };
  }
  if (blocker === null) return null;
  const [trouble] = run.troubles;
  const detail = trouble
    ? `${trouble.where || 'The tests'} could not be run: ${exceptionOf(trouble.text)}`
    : blocker.text;
  return { code: 'tests_blocked', detail, traceback: trouble?.text ?? run.tail };
}

const LISTS = ['fail_to_pass', 'pass_to_pass'];

/** Gives the verdict on a grade the test's own words as its root cause. Any other verdict stays as it is. */
export function explained(verdict: TrialVerdict, explanation: Explanation | null): TrialVerdict {
  const { rootCause, cause, detail } = verdict;
  if (explanation === null || rootCause === undefined || !LISTS.includes(cause)) return verdict;
  const chain = [{ code: cause, detail }, explanation].map(({ code, detail }) => ({ level: null, code, detail }));
  return { ...verdict, rootCause: { ...rootCause, ...explanation, chain } };
}
