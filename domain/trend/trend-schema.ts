// The campaigns of one name over time, as `trend` prints them.
import * as z from 'zod';
import { cellSchema, summarySchema } from '../campaign/summary.js';

const changeSchema = z.object({
  kind: z
    .enum(['model', 'version', 'limits', 'test', 'instances'])
    .describe("`test` is the test's own definition, and `instances` the choice of a dataset's."),
  detail: z.string(),
});
export type Change = z.infer<typeof changeSchema>;

const pointSchema = z.object({
  campaign: z.string(),
  started_at: z.string(),
  state: summarySchema.shape.state,
  commit: z.string().nullable().describe('Null for an arm without Concorde.'),
  working_tree: z.boolean().describe('The commit is a snapshot, which the checkout may not have.'),
  ...cellSchema.pick({ passed: true, failed: true, unjudged: true }).shape,
  rate: cellSchema.shape.rate.describe("From 0 to 1, as in the campaign's summary. Null without a judged trial."),
  interval: cellSchema.shape.interval.describe('At 95%.'),
  mean_total_cost_usd: z.number().nullable().describe('Of a judged trial, with its workers.'),
  mean_seconds: z.number().nullable(),
  changes: z.array(changeSchema).describe('Since the earlier points, apart from the commit.'),
});
export type Point = z.infer<typeof pointSchema>;

const sideSchema = z.object({ passed: z.number(), judged: z.number(), campaigns: z.number() });
const endSchema = pointSchema.pick({ campaign: true, commit: true });

const dropSchema = z.object({
  campaign: z.string().describe('The likeliest first one at the lower rate.'),
  before: sideSchema.describe('Pooled, back to the previous change of the rate.'),
  after: sideSchema,
  adjusted_p: z.number().describe('Corrected for every place and every series that was searched.'),
  good: endSchema.describe('The last campaign that is clearly before the drop.'),
  bad: endSchema.describe('The first that is clearly after it.'),
  cause: z
    .enum(['commit', 'other_change', 'same_commit', 'no_concorde', 'working_tree'])
    .describe('What differs between the two. With other_change, `changes` says what.'),
  changes: z.array(changeSchema),
  rose_again: z.string().nullable().describe('The campaign with which the rate rose again, if it did.'),
  bisect: z.string().nullable().describe('The command that finds the commit. Only if the cause is commit.'),
  detail: z.string(),
});
export type Drop = z.infer<typeof dropSchema>;

const seriesSchema = z.object({
  test: z.string().describe('Or a dataset.'),
  arm: z.string(),
  dataset: z.boolean(),
  points: z.array(pointSchema).describe('One for each campaign that has it, the oldest first.'),
  drops: z.array(dropSchema),
});
export type Series = z.infer<typeof seriesSchema>;

export const trendSchema = z.object({
  name: z.string(),
  campaigns: z.array(pointSchema.pick({ campaign: true, started_at: true, state: true })).describe('The oldest first.'),
  left_out: z.number().describe('How many older ones are beyond the limit.'),
  series: z.array(seriesSchema).describe('One for each test and arm. Replays have none.'),
  warnings: z.array(z.string()),
  notice: summarySchema.shape.notice,
});
export type Trend = z.infer<typeof trendSchema>;
