// The figures of a campaign, as `campaign run` and `compare` print them.
import * as z from 'zod';
import { budgetSchema, outlineSchema } from './campaign.js';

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
  comparisons: z.array(comparisonSchema).describe('Each later arm against the first.'),
  replays: z
    .array(replayEntrySchema)
    .optional()
    .describe('Each recording on each arm, once. They are in no total, cell or comparison.'),
});
export type Summary = z.infer<typeof summarySchema>;
