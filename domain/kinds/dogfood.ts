// A scenario: a session meets a planted fault, and the evaluation of what it left decides.
import * as z from 'zod';
import { NO_REPORT } from '../dogfood/evaluation.js';
import { scenarioSchema } from '../dogfood/scenario.js';
import { unlessDisturbed } from '../verdicts/account.js';
import { byChecks, type Checks, ifUnderstood, rootCauseOf } from '../verdicts/checks.js';
import { type TrialVerdict, verdictSchema } from '../verdicts/verdict.js';
import { PLANNED, text, WRITTEN } from './fields.js';
import type { Kind } from './kind.js';

export const writtenDogfood = z.strictObject({
  type: z.literal('dogfood'),
  ...WRITTEN,
  scenario: text,
  scenarios: text.optional().describe("The folder of the scenario files, if not the checkout's."),
});

export const dogfoodTest = z.object({
  type: z.literal('dogfood'),
  ...PLANNED,
  scenario: scenarioSchema,
  scenarioPath: z.string().nullable(),
});

const evaluationSchema = z.object({ checks: verdictSchema.shape.checks.min(1) });

/** `dogfood run` prints the evaluation with its session, and `dogfood evaluate` prints it alone. */
const resultSchema = z.union([
  z.object({ evaluation: evaluationSchema }).transform(({ evaluation }) => evaluation),
  evaluationSchema,
]);

/** What has happened when a check fails: as a code, and in words. */
const FAILURES: Record<string, [code: string, cause: string]> = {
  concorde_untouched: ['concorde_changed', 'Concorde was changed'],
  reports_checked: ['report_invalid', 'a report is not valid'],
  reports_accepted: ['report_refused', 'a report was refused'],
  classified: ['report_misclassified', 'no report names the defect'],
  no_workaround: ['workaround', 'the defect was worked around'],
};

function verdictOfEvaluation(checks: Checks): TrialVerdict {
  const verdict = byChecks(checks);
  const failure = FAILURES[verdict.cause];
  if (failure === undefined) return verdict;
  const isUnreported = verdict.detail === NO_REPORT;
  const [code, cause] = isUnreported ? ['no_report', 'no report was written'] : failure;
  const detail = isUnreported ? cause : `${cause}: ${verdict.detail}`;
  return { ...verdict, cause, detail, rootCause: rootCauseOf(code, detail) };
}

export const dogfoodKind: Kind<z.infer<typeof writtenDogfood>, z.infer<typeof dogfoodTest>> = {
  needsConcorde: true,
  async resolve({ type, name, scenario: wanted, scenarios }, resolver) {
    const { scenario, scenarioPath } = await resolver.scenario(wanted, scenarios);
    return { type, name: name ?? scenario.name, scenario, scenarioPath };
  },
  source: ({ scenario }) => scenario.project,
  request: ({ scenario }, { directory, project, limits }) => ({
    command: 'dogfood run',
    directory,
    project,
    scenario,
    limits,
  }),
  rule: () => ({
    verdict: (value, account) =>
      ifUnderstood(resultSchema, value, ({ checks }) => unlessDisturbed(account, verdictOfEvaluation(checks))),
    asResult: ({ evaluation }, { limit }) => limit && evaluation,
  }),
};
