// A SWE-bench case. The grade decides.
import * as z from 'zod';
import { checksChoiceSchema } from '../case/checks.js';
import { type Grading, gradingSchema } from '../case/instance.js';
import { GRADE_SECONDS, seconds } from '../session/limits.js';
import { type Account, unlessDisturbed } from '../verdicts/account.js';
import { verdictBy } from '../verdicts/answer.js';
import { failedAt, ifUnderstood, noVerdict } from '../verdicts/checks.js';
import { gradeSchema, verdictOfGrade } from '../verdicts/grade.js';
import type { TrialVerdict } from '../verdicts/verdict.js';
import { PLANNED, type Source, text, via, WRITTEN } from './fields.js';
import type { Kind } from './kind.js';
import { workflowRule } from './workflow.js';

const patterns = z.union([text, z.array(text).min(1)], 'must be a text, or a list of them');

export const writtenCase = z.strictObject({
  type: z.literal('case'),
  ...WRITTEN,
  instance: text.describe('A file of SWE-bench instances.'),
  id: patterns.optional().describe('One id, or for a dataset a list of ids or patterns such as django__*.'),
  repos: patterns.optional().describe('Only the instances of these, as owner/name or patterns.'),
  sample: z.int().min(1).optional().describe('Only so many instances, chosen at random.'),
  seed: z.int().min(0).optional().describe('Which sample. The default is 0.'),
  python: text.optional().describe("Without one, each instance's environment is built."),
  pythonpath: z.array(text).default([]),
  setup: text.optional(),
  checks: text.optional().describe("A file of the project's checks. Without one, those that the adoption proposes."),
  grade_timeout: seconds.default(GRADE_SECONDS),
  via,
});

export const caseTest = z.object({
  type: z.literal('case'),
  ...PLANNED,
  grading: gradingSchema,
  instanceFile: z.string(),
  via,
  /** A plan that lacks it configures none. */
  checks: checksChoiceSchema.optional(),
  /** For one of a dataset's instances: the dataset's name, and the instance's id. */
  dataset: z.string().optional(),
  instance: z.string().optional(),
});

export const sourceOfCase = ({ instance }: Grading): Source => ({
  repository: instance.repository ?? '',
  rev: instance.baseCommit,
});

export const FLAGGED = 'flagged';

const errorSchema = z.object({ error: z.looseObject({ code: z.string(), detail: z.string() }) });

const resultSchema = z.object({
  flags: z.array(z.object({ text: z.string(), step: z.string().optional() })),
  adoption: z.record(z.string(), z.unknown()).nullable(),
  /** Null if the adoption did not end ok. */
  grade: z.union([gradeSchema, errorSchema]).nullable(),
});
type Result = z.infer<typeof resultSchema>;

/** Concorde's own problems during an adoption are evidence, and the case goes on. */
export const ADOPTION_RULE = workflowRule(true);

function verdictOfAdoption(adoption: Result['adoption']): TrialVerdict {
  // A workflow result has an `error` too.
  const failure = adoption && 'status' in adoption ? undefined : errorSchema.safeParse(adoption).data;
  const verdict = verdictBy(ADOPTION_RULE, failure ?? { value: adoption ?? {}, outcome: '' });
  if (verdict.status === 'unjudged') return verdict;
  const failed = failedAt('adoption', verdict.detail);
  return { ...failed, rootCause: verdict.rootCause ?? failed.rootCause };
}

function verdictOf({ flags: [flag], adoption, grade }: Result, account: Account): TrialVerdict {
  if (grade === null) return verdictOfAdoption(adoption);
  // The tests kept to their time with the reference patch, so a timeout is the change's doing.
  const graded =
    'error' in grade
      ? (grade.error.code === 'grade_timeout' ? failedAt : noVerdict)(grade.error.code, grade.error.detail)
      : verdictOfGrade(grade);
  if (!flag) return unlessDisturbed(account, graded);
  const doubt = flag.step === 'grade' ? 'The grade is in doubt' : 'The transcript touches what it must not see';
  return noVerdict(FLAGGED, `${doubt}: ${flag.text}`, graded.checks);
}

export const caseKind: Kind<z.infer<typeof writtenCase>, z.infer<typeof caseTest>> = {
  needsConcorde: false,
  async resolve(written, resolver) {
    const { type, name, via } = written;
    const { gradings, instanceFile, dataset } = await resolver.cases(written, written.grade_timeout);
    const checks = written.checks === undefined ? ('proposed' as const) : await resolver.checks(written.checks);
    return gradings.map((grading) => {
      const instance = grading.instance.id ?? '';
      const test = { type, name: name ?? instance, grading, instanceFile, via, checks };
      return dataset === undefined ? test : { ...test, name: `${dataset}: ${instance}`, dataset, instance };
    });
  },
  source: ({ grading }) => sourceOfCase(grading),
  request: (
    { grading, instanceFile, via, checks },
    { project, url, campaigns, concorde, limits, predictions, arm, validated },
  ) => ({
    command: 'case run',
    ...{ project, grading, instanceFile, url: url ?? undefined, campaigns },
    concorde: concorde && { ...concorde, via },
    checks: concorde ? checks : undefined,
    ...{ limits, predictions, label: arm, validated },
  }),
  rule: () => ({
    verdict: (value, account) => ifUnderstood(resultSchema, value, (result) => verdictOf(result, account)),
  }),
};
