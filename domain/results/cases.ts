// The results of the commands for SWE-bench cases.
import * as z from 'zod';
import { rejectionSchema } from '../case/checks.js';
import {
  caseVerdictSchema,
  flawedIdSchema,
  gradeFlagSchema,
  interpreterFlagSchema,
  leakSchema,
  leftOutSchema,
  remarksSchema,
} from '../case/record-schema.js';
import { errorBodySchema } from '../common/answer.js';
import { workRecordSchema } from '../concorde/work.js';
import { repairSchema } from '../repair/repair.js';
import { outcomeSchema } from '../session/outcome.js';
import { errorResult } from './executions.js';
import { sessionResult } from './sessions.js';
import { NAMED } from './shared.js';
import { runResult } from './workflow.js';

const work = workRecordSchema.partial().shape;
const instance = z.string().nullable().describe("The case's id, if its file gives one.");

export const repairResult = z.object({
  task: z.string(),
  modules: z.array(z.string()),
  steps: repairSchema.shape.steps,
  stopped_at: z.string().nullable().describe('The step that did not end ok.'),
  task_end: z.enum(['open', 'merged', 'closed']),
  ...work,
  ...NAMED,
});

const gradedSchema = z
  .object({
    instance,
    ref: z.string(),
    ...caseVerdictSchema.shape,
    command: z.array(z.string()).describe('That which ran the tests.'),
    exit_code: z.number(),
    log: z.string(),
  })
  .meta({ id: 'grade' });
export type GradeRecord = z.infer<typeof gradedSchema>;

const validationSchema = z.object({
  instance,
  valid: z.boolean(),
  problems: z.array(z.string()),
  flawed_ids: z.array(flawedIdSchema).describe('The listed ids that are not exactly the name of a test.'),
  base: gradedSchema,
  reference: gradedSchema,
  ...NAMED,
});
export type Validation = z.infer<typeof validationSchema>;

const predictionCountsSchema = z.object({
  total: z.number().describe('The sum of the next four.'),
  resolved: z.number(),
  unresolved: z.number(),
  empty: z.number().describe('Those with no patch, which were not run.'),
  not_graded: z.number().describe('Those with an error in place of a verdict.'),
  flagged: z.number().describe('Of the resolved, those with flags.'),
});
export type PredictionCounts = z.infer<typeof predictionCountsSchema>;

const model = z.string().nullable().describe('As `model_name_or_path` gives it.');

const gradedPredictionSchema = z.object({
  instance: z.string(),
  model,
  status: z.enum(['resolved', 'unresolved', 'empty', 'not_graded']),
  ...remarksSchema.shape,
  grade: gradedSchema.nullable(),
  error: errorBodySchema.nullable().describe('Why it is not graded.'),
  execution: z.string().optional().describe('The id of its grade or its failed fetch, for `why` and `logs`.'),
});
export type GradedPrediction = z.infer<typeof gradedPredictionSchema>;

const gradedPredictionsSchema = z.object({
  predictions: z.string().describe('The file.'),
  ...predictionCountsSchema.shape,
  models: z.array(z.object({ model, ...predictionCountsSchema.shape })),
  instances: z.array(gradedPredictionSchema).describe("In the file's order."),
  ...NAMED,
});
export type GradedPredictions = z.infer<typeof gradedPredictionsSchema>;

export const gradeResult = z
  .union([gradedSchema, validationSchema, gradedPredictionsSchema])
  .describe('With --validate, the second form. With --predictions, the third.');

const printedBy = <Result extends z.ZodType>(
  command: string,
  result: Result,
): z.ZodNullable<z.ZodUnion<readonly [typeof errorResult, Result]>> =>
  z.union([errorResult, result]).nullable().describe(`What \`${command}\` printed. Null if it did not run.`);

const countsSchema = z.array(
  z.object({ step: z.string(), name: z.string(), runs: z.number(), ok: z.number().describe('How many ended well.') }),
);

const checksSchema = z.object({
  source: z.enum(['proposed', 'file']),
  configured: z.array(z.object({ id: z.string(), module: z.string(), argv: z.array(z.string()) })),
  rejected: z.array(rejectionSchema),
  ran: countsSchema,
});

export const caseResult = z.object({
  instance,
  project: z.string(),
  with_concorde: z.boolean(),
  resolved: z.boolean(),
  stopped_at: z.literal('adopt').nullable().describe('Set if no session worked on the case.'),
  outcome: outcomeSchema,
  cost_usd: z.number().nullable().describe('Of its sessions, without their workers.'),
  flags: z
    .array(
      z.union([
        z.object({ step: z.string(), worker: z.string().optional(), round: z.number(), ...leakSchema.shape }),
        gradeFlagSchema,
        interpreterFlagSchema,
      ]),
    )
    .describe('Where a session or a worker touched what could give the answer away, and what the grade doubts.'),
  predictions: z.string().describe('The file that got the change.'),
  left_out: z.array(leftOutSchema).optional().describe('What the session left that was neither graded nor predicted.'),
  repository_replaced: z.boolean().optional().describe("The session left the project's `.git` unusable."),
  steps: z.array(z.object({ step: z.string(), outcome: z.string(), problems: z.number().optional() })),
  adoption_problems: z
    .array(z.object({ step: z.string(), code: z.string(), detail: z.string() }))
    .optional()
    .describe("The adoption's steps that did not end ok, each with its root cause."),
  checks: checksSchema.nullable().optional().describe('Null if that step did not run.'),
  operations: countsSchema.optional().describe("Concorde's Operations that ran."),
  adoption: printedBy('run', runResult),
  repair: printedBy('repair-specs', repairResult),
  session: printedBy('session start', sessionResult),
  grade: printedBy('grade', gradedSchema),
  ...work,
  ...NAMED,
});
export type CaseResult = z.infer<typeof caseResult>;

export const caseListResult = z.object({
  total: z.number().describe('How many instances the file has.'),
  instances: z.array(
    z.object({
      id: z.string(),
      repo: z.string().nullable(),
      version: z.union([z.string(), z.number()]).nullable(),
      base_commit: z.string(),
      created_at: z.string().nullable(),
      title: z.string().nullable().describe("The problem statement's first line."),
      fail_to_pass: z.number().describe('How many tests the fix should mend.'),
      pass_to_pass: z.number().describe('How many it must not break.'),
    }),
  ),
  unusable: z.array(z.object({ id: z.string(), cause: z.string() })).describe('Chosen rows that are no instance.'),
});
