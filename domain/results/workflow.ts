// The results of the commands that run Concorde's workflows, or look at them.
import * as z from 'zod';
import { workRecordSchema } from '../concorde/work.js';
import { workflowStepSchema } from '../concorde/workflow-run.js';
import { diagnosisSchema } from '../diagnosis/diagnosis.js';
import { headlessSchema } from '../requests/single.js';
import { sessionFieldsSchema } from '../session/record-schema.js';
import { errorResult } from './executions.js';
import { gate, NAMED } from './shared.js';

export const runResult = z
  .looseObject({
    ...sessionFieldsSchema.shape,
    ...workRecordSchema.shape,
    ...NAMED,
    gate,
    steps_run: z.number().describe('How many steps this command began. The others were recorded before it.'),
    warnings: z.array(z.string()),
  })
  .partial()
  .describe("Concorde's workflow result as it saved it, with its status, steps and problems. We add these fields.");

const problemSchema = z.object({ file: z.string(), detail: z.string() });
export type FileProblem = z.infer<typeof problemSchema>;

const text = z.string().nullable();

export const watchResult = z.object({
  runs: z.array(
    z.object({
      run: z.string(),
      workspace: text,
      phase: text.describe("Concorde's word, or lost if its runner died."),
      step: text,
      status: text,
      summary: text,
      folder: z.string(),
    }),
  ),
  workflows: z.record(z.string(), z.array(workflowStepSchema)).describe('The steps, by workspace.'),
  ...workRecordSchema.omit({ failed_runs: true }).shape,
  warnings: z.array(z.string()).optional(),
  problems: z.array(problemSchema).optional().describe('The files that could not be read.'),
});

const subject = {
  project: z.string(),
  task: z.string(),
  step: text.describe('The one that failed in the headless run, if one can be named.'),
  headless: headlessSchema,
};

const diagnosedSchema = z.object({
  ...subject,
  ...diagnosisSchema.shape,
  driver: z.union([errorResult, runResult]).nullable().describe('What the rerun printed. Null if none was needed.'),
  ...NAMED,
});
export type Diagnosed = z.infer<typeof diagnosedSchema>;

const paid_again = z.array(z.string()).describe('With --dry-run: the steps that a rerun would pay for again.');

export const diagnoseResult = z.union([
  diagnosedSchema.partial({ root_cause: true }),
  z.object({ ...subject, ...diagnosisSchema.shape, paid_again }),
  z.object({ ...subject, root_cause: diagnosisSchema.shape.root_cause, paid_again, warnings: z.array(z.string()) }),
]);
