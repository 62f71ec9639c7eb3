// What every verdict is made of.
import type * as z from 'zod';
import type { RootCause, TrialVerdict } from './verdict.js';

export type Checks = TrialVerdict['checks'];

/** For a failure that has no error chain. */
export const rootCauseOf = (code: string, detail: string, more: Partial<RootCause> = {}): RootCause => ({
  code,
  detail,
  step: null,
  worker: null,
  evidence: [],
  ...more,
});

export const noVerdict = (cause: string, detail: string, checks: Checks = []): TrialVerdict => ({
  status: 'unjudged',
  cause,
  detail,
  checks,
  rootCause: rootCauseOf(cause, detail),
});

export const passedWith = (detail: string, checks: Checks = []): TrialVerdict => ({
  status: 'passed',
  cause: 'passed',
  detail,
  checks,
});

export function byChecks(checks: Checks, whenPassed = 'Every check passed.'): TrialVerdict {
  const failure = checks.find(({ passed }) => !passed);
  if (failure === undefined) return passedWith(whenPassed, checks);
  const { check: cause, detail } = failure;
  return { status: 'failed', cause, detail, checks, rootCause: rootCauseOf(cause, detail) };
}

export const failedAt = (check: string, detail: string): TrialVerdict => byChecks([{ check, passed: false, detail }]);

/** Adds places to look at, after those that its root cause names already. */
export function withEvidence(verdict: TrialVerdict, ...paths: unknown[]): TrialVerdict {
  const { rootCause } = verdict;
  if (rootCause === undefined) return verdict;
  const evidence = new Set([...rootCause.evidence, ...paths.filter((path) => typeof path === 'string')]);
  return { ...verdict, rootCause: { ...rootCause, evidence: [...evidence] } };
}

/** A result that is not in the shape which its verdict needs is never passed. */
export function ifUnderstood<Result>(
  schema: z.ZodType<Result>,
  value: unknown,
  verdictOf: (result: Result) => TrialVerdict,
): TrialVerdict {
  const parsed = schema.safeParse(value);
  if (parsed.success) return verdictOf(parsed.data);
  const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'the whole'}: ${message}`);
  return noVerdict('unknown_result', `The result cannot be understood (${faults.slice(0, 3).join('; ')}).`);
}
