// Passed, failed or unjudged, from what a command answered. Campaigns, `rejudge`, reports and the gate all ask here.
import * as z from 'zod';
import type { Answer } from '../common/answer.js';
import { linkSchema } from '../concorde/error-chain.js';
import { KINDS } from '../kinds/index.js';
import { type Account, verdictOfChain } from '../verdicts/account.js';
import { type Rule, verdictBy } from '../verdicts/answer.js';
import { byChecks, failedAt, ifUnderstood, noVerdict, passedWith } from '../verdicts/checks.js';
import { gradeSchema, verdictOfGrade } from '../verdicts/grade.js';
import { rootCauseSchema, type TrialVerdict, verdictSchema } from '../verdicts/verdict.js';
import type { Command } from './request.js';

const rule = <Result>(schema: z.ZodType<Result>, of: (result: Result, account: Account) => TrialVerdict): Rule => ({
  verdict: (value, account) => ifUnderstood(schema, value, (result) => of(result, account)),
});

const prepared = rule(z.object({ project: z.string() }), ({ project }) => passedWith(`${project} is prepared.`));

const repairStep = z.object({
  step: z.string(),
  run: z.string().nullable(),
  status: z.string().nullable(),
  summary: z.string().nullable(),
  error: linkSchema.optional().catch(undefined),
});

const repaired = rule(z.object({ steps: z.array(repairStep).min(1) }), ({ steps }, account) => {
  const own = byChecks(
    steps.map(({ step, status, summary }) => ({
      check: step,
      passed: status === 'ok',
      detail: summary ?? `${status}`,
    })),
  );
  const { step = '', run = null, error } = steps.find(({ status }) => status !== 'ok') ?? {};
  return error ? { ...verdictOfChain({ step, run, error }, account), checks: own.checks } : own;
});

const validationSchema = z.object({ valid: z.boolean(), problems: z.array(z.string()) });

const graded = rule(z.union([validationSchema, gradeSchema]), (result) =>
  'valid' in result
    ? byChecks([{ check: 'valid', passed: result.valid, detail: result.problems.join('; ') || 'The case is fit.' }])
    : verdictOfGrade(result),
);

const diagnosed = rule(
  z.object({ side: z.string(), detail: z.string(), root_cause: rootCauseSchema.optional().catch(undefined) }),
  ({ side, detail, root_cause }) => {
    const verdict = (side === 'concorde' ? failedAt : noVerdict)(side, detail);
    return { ...verdict, rootCause: root_cause ?? verdict.rootCause };
  },
);

const notATest: Rule = { verdict: () => noVerdict('not_a_test', 'This command has no verdict of its own.') };

const RULES: Record<Command, Rule> = {
  run: KINDS.workflow.rule(),
  owners: KINDS.owners.rule(),
  'case run': KINDS.case.rule(),
  'dogfood run': KINDS.dogfood.rule(),
  'dogfood evaluate': KINDS.dogfood.rule(),
  'session start': KINDS.session.rule(),
  'session continue': KINDS.session.rule(),
  replay: KINDS.replay.rule(),
  prepare: prepared,
  'dogfood prepare': prepared,
  clone: prepared,
  'repair-specs': repaired,
  grade: graded,
  diagnose: diagnosed,
  doctor: rule(z.object({ checks: verdictSchema.shape.checks.min(1) }), ({ checks }) => byChecks(checks)),
  trust: rule(z.object({ config: z.string() }), ({ config }) => passedWith(`${config} trusts the projects.`)),
  'grade --predictions': notATest,
  trial: notATest,
  'campaign run': notATest,
  'campaign rejudge': notATest,
  worker: notATest,
};

/** Of a command on its own. */
export const verdictOfAnswer = (command: Command, answer: Answer): TrialVerdict => verdictBy(RULES[command], answer);
