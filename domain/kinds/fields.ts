// The fields that several kinds of test have: as a campaign file gives them, and as a plan keeps them.
import * as z from 'zod';
import { REVISION } from '../common/names.js';
import { GRADE_SECONDS, seconds } from '../session/limits.js';

const NO_NUL = 'must not hold a NUL character';
// The first character that is no space has one place in the pattern, so a refusal takes linear time.
export const text = z.string().regex(/^\s*[^\0\s][^\0]*$/, {
  error: ({ input }) => (String(input).includes('\0') ? NO_NUL : 'must not be empty'),
});
export const name = text.max(200).describe('As reports show it.');
export const rev = z.string().regex(REVISION, 'must be a tag, a branch or a commit');
export const repository = text.describe(
  'owner/name on GitHub, or the path of a repository, beginning with "." or "/".',
);
export const via = z.enum(['claude', 'driver']).default('claude');

export const judge = z
  .array(z.string().regex(/^[^\0]*$/, NO_NUL), {
    error: ({ input }) => (input === undefined ? undefined : 'must be a list, as in [npm, test]'),
  })
  .min(1)
  .describe('A program and its arguments, run in the project. Status 0 passes.');

/** Those of every test as it is written. */
export const WRITTEN = {
  name: name.optional(),
  judge: judge.optional(),
  judge_timeout: seconds.default(GRADE_SECONDS),
};

/** Those of every test in a plan. */
export const PLANNED = {
  name: z.string(),
  judge: z.tuple([z.string()], z.string()).optional(),
  judgeTimeout: z.number().optional(),
};

/** `repository` is owner/name on GitHub, or an absolute path. */
export const sourceSchema = z.object({ repository: z.string(), rev: z.string() });
export type Source = z.infer<typeof sourceSchema>;
