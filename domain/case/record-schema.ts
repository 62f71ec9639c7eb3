// What the records of a grade and of a case say of its tests and its session.
import * as z from 'zod';
import { gradeSchema } from '../verdicts/grade.js';

export const caseVerdictSchema = z.object({ resolved: z.boolean(), ...gradeSchema.omit({ log: true }).shape });
export type Verdict = z.infer<typeof caseVerdictSchema>;
export type Tally = Verdict['fail_to_pass'];

export const flawedIdSchema = z.object({
  id: z.string(),
  flaw: z.enum(['cut', 'shortened', 'no_test']),
  tests: z.number().describe('How many tests it stands for.'),
});
export type FlawedId = z.infer<typeof flawedIdSchema>;

/** What there is to say of a grade, for which its closed record has no room. */
export const remarksSchema = z.object({
  flags: z.array(z.string()).describe('Why a resolved case deserves a look.'),
  applied_by: z.string().nullable().describe('The command that applied the patch, if a plain `git apply` did not.'),
});
export type Remarks = z.infer<typeof remarksSchema>;

/** What a grade doubts of a resolved case. It has the fields of a session's flag, and belongs to no round. */
export const gradeFlagSchema = z.object({
  step: z.literal('grade'),
  round: z.literal(0),
  touched: z.literal('test_harness'),
  in: z.literal('change'),
  text: z.string(),
});
export type GradeFlag = z.infer<typeof gradeFlagSchema>;

/** The packages of the user's interpreter changed, so the grade may owe its result to that. */
export const interpreterFlagSchema = gradeFlagSchema.extend({
  touched: z.literal('interpreter'),
  in: z.literal('packages'),
});
export type InterpreterFlag = z.infer<typeof interpreterFlagSchema>;

export const leakSchema = z.object({
  touched: z.enum(['instance_file', 'other_results', 'home', 'project_copy']),
  in: z.enum(['tool call', 'tool result']),
  text: z.string(),
});
export type Leak = z.infer<typeof leakSchema>;

export const leftOutSchema = z.object({
  path: z.string().describe('A file or a folder.'),
  why: z.enum(['environment', 'repository', 'by_product', 'too_large', 'unreadable']),
});
export type LeftOut = z.infer<typeof leftOutSchema>;
