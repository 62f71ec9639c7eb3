// The verdict on a grade.
import * as z from 'zod';
import { firstOf } from '../common/text.js';
import { byChecks, withEvidence } from './checks.js';
import type { TrialVerdict } from './verdict.js';

const tallySchema = z.object({ passed: z.number(), total: z.number(), not_passed: z.record(z.string(), z.string()) });

export const gradeSchema = z.object({
  fail_to_pass: tallySchema,
  pass_to_pass: tallySchema,
  log: z.string().nullish(),
});

export function verdictOfGrade({ log, ...tallies }: z.infer<typeof gradeSchema>): TrialVerdict {
  const checks = Object.entries(tallies).map(([check, { passed, total, not_passed }]) => {
    const failures = Object.entries(not_passed).map(([id, status]) => `${id} ${status}`);
    return { check, passed: failures.length === 0, detail: `${passed} of ${total} pass. ${firstOf(failures)}`.trim() };
  });
  return withEvidence(byChecks(checks, 'The case is resolved.'), log);
}
