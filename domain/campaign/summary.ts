// The figures of a campaign, as `campaign run` and `compare` print them.

import * as z from 'zod';
import { bisectionSchema } from '../bisect/schema.js';
import { tokensSchema } from '../claude/spending.js';
import { budgetSchema, outlineSchema } from './campaign.js';
import { leftOutSchema } from './left-out.js';

const dollars = z.number().nullable();
const byK = z.record(z.string(), z.number());

const totalsSchema = z.object({
  passed: z.number().describe('Trials, each by its last attempt. Only passed and failed ones count towards a rate.'),
  failed: z.number(),
  unjudged: z.number(),
  pending: z.number().describe('Trials that have had no attempt yet.'),
  retried: z.number().describe('Attempts that were unjudged and were followed by another.'),
});

const costs = {
  cost_usd: dollars.describe('Of the sessions, over all attempts. Null if none is known.'),
  workers_cost_usd: dollars,
  total_cost_usd: dollars.describe('Of sessions and workers: all that is known.'),
  unpriced_tokens: z.number().describe('Those that workers used at a price of $0, whose cost is unknown.'),
};

export const cellSchema = z.object({
  test: z.string(),
  arm: z.string(),
  ...totalsSchema.shape,
  flagged: z.number().optional().describe('Those of the unjudged trials whose last attempt was flagged.'),
  rate: z.number().nullable().describe('From 0 to 1. Null without a judged trial.'),
  interval: z.tuple([z.number(), z.number()]).nullable().describe("Wilson's, at 95%."),
  pass_at_k: byK.describe('By k, up to the number of judged trials: the chance that at least one of k passes.'),
  pass_all_k: byK.describe('By k: the chance that all of k pass.'),
  ...costs,
  mean_cost_usd: dollars.describe('Like the other means, over the judged trials.'),
  mean_workers_cost_usd: dollars,
  mean_total_cost_usd: dollars,
  mean_seconds: z.number().nullable(),
});
export type Cell = z.infer<typeof cellSchema>;

const datasetRowSchema = z.object({
  arm: z.string(),
  resolved: z.number().describe('Instances. One with repeats counts by the share of its trials that resolved it.'),
  rate: z.number().nullable().describe('Of all valid instances, from 0 to 1. Null if none was judged.'),
  interval: cellSchema.shape.interval.describe('At 95%, with the instance as the unit.'),
  unjudged_instances: z.number().describe('Those without a judged or flagged trial. They count as unresolved.'),
  trials: totalsSchema.omit({ retried: true }),
  flagged: z.array(z.number()).describe('The trials of which an attempt was flagged.'),
  total_cost_usd: costs.total_cost_usd,
  cost_complete: z.boolean().describe('False if total_cost_usd is a lower bound.'),
  tokens: tokensSchema.nullable().describe('Of sessions and workers, over all attempts.'),
  predictions: z.array(z.string()).describe("A file for SWE-bench's harness for each repeat."),
});
export type DatasetRow = z.infer<typeof datasetRowSchema>;

const datasetSchema = z.object({
  name: z.string(),
  instances: z.number().describe('The valid ones. Each is one of `tests`.'),
  left_out: z.array(leftOutSchema.omit({ dataset: true })),
  rows: z.array(datasetRowSchema).describe('One for each arm.'),
});
export type Dataset = z.infer<typeof datasetSchema>;

const countSchema = z.object({ passed: z.number(), judged: z.number() });

const differenceSchema = z.object({
  verdict: z.enum(['better', 'worse', 'too_few_trials']).describe('Of the candidate, against the baseline.'),
  baseline: countSchema,
  candidate: countSchema,
  p: z.number(),
  adjusted_p: z.number().describe('Corrected for all the comparisons that were made together.'),
  repeats_needed: z
    .number()
    .nullable()
    .describe('For too_few_trials: the repeats per test and arm, in all, that would probably settle it.'),
  instances: z
    .object({
      paired: z.number().describe('Those that were judged on both sides.'),
      better: z.number().describe('Those that the candidate resolved more often.'),
      worse: z.number(),
      needed: z.number().nullable().describe('For too_few_trials: how many, in all, would probably settle it.'),
    })
    .optional()
    .describe('For a dataset, which is compared instance by instance.'),
});
export type Difference = z.infer<typeof differenceSchema>;

const sideSchema = countSchema
  .extend({ name: z.string() })
  .describe('An arm, with its totals over the tests that both have.');

const comparisonSchema = differenceSchema
  .extend({
    baseline: sideSchema,
    candidate: sideSchema,
    detail: z.string().describe('The verdict in a sentence.'),
    tests: z
      .array(differenceSchema.extend({ test: z.string() }))
      .describe('Each test by itself, where there are several.'),
    stop_early: z
      .object({
        rounds: z.number().describe('Those that were looked at. The counts and p-values are of their pairs of trials.'),
        most_rounds: z.number(),
        end: z
          .enum(['settled', 'futile'])
          .nullable()
          .describe('Why no more rounds were needed. Futile: they were not expected to show a difference.'),
      })
      .optional(),
  })
  .meta({ id: 'comparison' });
export type Comparison = z.infer<typeof comparisonSchema>;

const replayEntrySchema = z.object({
  trial: z.number(),
  test: z.string(),
  arm: z.string(),
  replay: z
    .enum(['same', 'changed', 'incomplete', 'unjudged', 'pending'])
    .describe('Unjudged if it could not be played.'),
  detail: z.string(),
});
export type ReplayEntry = z.infer<typeof replayEntrySchema>;

export const replayTallySchema = z.record(replayEntrySchema.shape.replay, z.number());
export type ReplayTally = z.infer<typeof replayTallySchema>;

const savingSchema = z.object({
  saved_trials: z.number().describe('Those that were not needed. They are in no total or cell.'),
  planned_trials: z.number(),
  saved_usd: dollars.describe('By the mean cost of the trials that ran.'),
});
export type Saving = z.infer<typeof savingSchema>;

const { tests, arms } = outlineSchema.shape;

export const summarySchema = z.object({
  campaign: z.string().describe('Its id.'),
  name: z.string(),
  state: z.enum(['running', 'finished', 'paused', 'stopped']).describe('It is stopped by its budget or by a cancel.'),
  reason: z.string().nullable().describe('Why it is paused or stopped, and how to go on.'),
  cause: z
    .string()
    .nullable()
    .describe("The same in a word: budget, the cause of its unjudged attempts, or an error's code."),
  notice: z.string().nullable().describe('A sentence that every report of it carries, from CONCORDE_E2E_NOTICE.'),
  started_at: z.string(),
  tests,
  arms: z
    .array(arms.element.omit({ workerModel: true, snapshot: true }))
    .describe('The first is the baseline. An arm without Concorde has no commit.'),
  repeats: z.number(),
  budget: budgetSchema,
  totals: totalsSchema,
  ...costs,
  cost_complete: z.boolean().describe("False if some session's cost is unknown, so that cost_usd is a lower bound."),
  warnings: z.array(z.string()).describe('What may make the figures mislead.'),
  cells: z.array(cellSchema).describe('An arm without Concorde has no cell for a test that needs it.'),
  datasets: z.array(datasetSchema).optional(),
  comparisons: z.array(comparisonSchema).describe('Each later arm against the first.'),
  stop_early: savingSchema.optional(),
  bisection: bisectionSchema.optional(),
  replays: z
    .array(replayEntrySchema)
    .optional()
    .describe('Each recording on each arm, once. They are in no total, cell or comparison.'),
});
export type Summary = z.infer<typeof summarySchema>;
