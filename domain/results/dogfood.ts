// The results of `dogfood`.
import * as z from 'zod';
import { workRecordSchema } from '../concorde/work.js';
import { dogfoodRecordSchema, evaluationSchema } from '../dogfood/evaluation.js';
import { sessionFieldsSchema } from '../session/record-schema.js';
import { campaignResult } from './campaigns.js';
import { ignoreWarnings } from './project.js';
import { sessionResult } from './sessions.js';
import { NAMED } from './shared.js';

export const dogfoodListResult = z.object({
  scenarios: z.array(z.object({ name: z.string(), description: z.string() })),
});

const mismatchSchema = z.object({
  edit: z.number().describe('Its place among the edits, from 0.'),
  file: z.string(),
  count: z.number().describe('How often the old text occurs.'),
  lines: z.array(z.number()).optional().describe('Where it occurs, if more than once.'),
  nearest: z.object({ line: z.number(), text: z.string() }).optional(),
});
export type EditMismatch = z.infer<typeof mismatchSchema>;

const unfinished = z.array(z.string()).describe('The fields that are still to be filled in.');

const checkedSchema = z.object({
  name: z.string(),
  valid: z.boolean(),
  applies: z.boolean().nullable().describe('Null for a scenario that is not valid.'),
  detail: z
    .string()
    .optional()
    .describe('Why it is not valid, or why its fault does not apply although each edit does.'),
  edits: z.array(mismatchSchema).describe('Those that do not apply.'),
  unfinished,
});
export type Checked = z.infer<typeof checkedSchema>;

export const dogfoodCheckResult = z.object({ passed: z.boolean(), scenarios: z.array(checkedSchema) });

export const dogfoodNewResult = z.object({
  name: z.string(),
  file: z.string(),
  edits: z.number(),
  unfinished,
  untracked: z.array(z.string()).describe("The checkout's untracked files, which the fault leaves out."),
});

const preparedSchema = z.object({
  directory: z.string(),
  ...dogfoodRecordSchema.shape,
  warnings: ignoreWarnings,
  ...NAMED,
});
export type PreparedScenario = z.infer<typeof preparedSchema>;

export const dogfoodPrepareResult = preparedSchema.partial({ warnings: true });

const evaluatedSchema = z.object({
  session: sessionResult,
  evaluation: evaluationSchema,
  outcome: sessionFieldsSchema.shape.outcome,
  ...NAMED,
});
export type EvaluatedSession = z.infer<typeof evaluatedSchema>;

export const dogfoodRunResult = z
  .union([evaluatedSchema.partial({ outcome: true }).extend(workRecordSchema.partial().shape), campaignResult])
  .describe('With --repeat, the summary of a campaign.');
