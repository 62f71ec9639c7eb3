// The instances of a dataset that get no trial, and whose fault that is.
import * as z from 'zod';
import type { Answer } from '../common/answer.js';
import type { ErrorBody } from '../common/errors.js';
import { textOrNull } from '../common/json.js';
import { firstOf } from '../common/text.js';
import { shortageIn } from '../concorde/blame.js';

export const exclusionSchema = z.object({
  reason: z
    .enum(['unfit', 'not_validated'])
    .describe('not_validated: the machine or the network failed, and the instance itself may be sound.'),
  cause: z.string().describe("An error's code."),
  detail: z.string(),
});
export type Exclusion = z.infer<typeof exclusionSchema>;

export const leftOutSchema = z.object({ dataset: z.string(), instance: z.string(), ...exclusionSchema.shape });
export type LeftOut = z.infer<typeof leftOutSchema>;

/** These say something of the instance in its environment. Any other error says nothing of it. */
const OF_THE_INSTANCE = ['invalid_case', 'environment_failed', 'tests_not_run', 'grade_timeout', 'command_failed'];

/** Git, pip, uv and micromamba tell of a network's failure in words alone. */
const NETWORK =
  /could not resolve host|name resolution|dns error|network is unreachable|connection (refused|reset|timed out)|error sending request|failed to (fetch|download(?! and build)|connect)|download error|read timed out|\b(429|50[234]) (too many|bad gateway|service unavailable|gateway)/i;

/** A program that a build needs is missing. */
const NO_PROGRAM =
  /is not on the PATH|No module named pip|command '[^']*' failed: No such file|: (command )?not found$/m;

function exclusionFor({ code: cause, detail, stderr }: ErrorBody): Exclusion {
  const said = `${detail}\n${textOrNull(stderr) ?? ''}`;
  // What the tests print of a network or a program is their own need.
  const isOfTests = cause === 'tests_not_run' || cause === 'grade_timeout';
  const isOfMachine = shortageIn(said) !== null || (!isOfTests && (NETWORK.test(said) || NO_PROGRAM.test(said)));
  const isUnfit = OF_THE_INSTANCE.includes(cause) && !isOfMachine;
  return { reason: isUnfit ? 'unfit' : 'not_validated', cause, detail };
}

/** From the answer of `grade --validate`. Null for a valid case. */
export function exclusionAfter(validation: Answer): Exclusion | null {
  if ('error' in validation) return exclusionFor(validation.error);
  const problems = z.array(z.string()).parse(validation.value.problems);
  return problems.length === 0 ? null : { reason: 'unfit', cause: 'invalid_case', detail: `${firstOf(problems, 3)}.` };
}

const REASONS: Record<Exclusion['reason'], string> = {
  unfit: 'unfit',
  not_validated: 'not validated, through a failure of the machine or the network',
};

export const leftOutText = ({ instance, reason, cause, detail }: Omit<LeftOut, 'dataset'>): string =>
  `${instance} is ${REASONS[reason]} (${cause}): ${detail}`;
