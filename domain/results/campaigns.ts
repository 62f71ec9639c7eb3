// The results of `campaign`, `compare` and `report`.

import * as z from 'zod';
import { bisectionSchema } from '../bisect/schema.js';
import { descriptionSchema } from '../campaign/description-schema.js';
import { cellSchema, replayTallySchema, summarySchema } from '../campaign/summary.js';
import { briefCauseSchema, verdictSchema } from '../verdicts/verdict.js';
import { gate, NAMED } from './shared.js';

const LATER = { total_cost_usd: true, unpriced_tokens: true } as const;

export const campaignResult = summarySchema
  .partial({ ...LATER, warnings: true, cause: true })
  .extend({
    cells: z
      .array(
        cellSchema.partial({
          ...LATER,
          workers_cost_usd: true,
          mean_workers_cost_usd: true,
          mean_total_cost_usd: true,
        }),
      )
      .describe(summarySchema.shape.cells.description ?? ''),
    directory: z.string(),
    gate,
    ...NAMED,
  })
  .meta({ id: 'summary' });

export const campaignRunResult = z.union([campaignResult, descriptionSchema]).describe('With --dry-run, the plan.');

const { campaign, reason, cause, total_cost_usd } = summarySchema.shape;

export const bisectResult = bisectionSchema.omit({ commits: true }).extend({
  cost_usd: total_cost_usd,
  failure: z
    .object({ trial: z.string(), root_cause: briefCauseSchema })
    .nullable()
    .describe('A trial with the commonest cause of failure, on the commit that was found if there is one.'),
  campaign: campaign.describe('The id by which `resume`, `why`, `report` and `campaign trials` take it.'),
  ...{ reason, cause, ...summarySchema.pick({ warnings: true, notice: true }).shape },
  directory: z.string(),
  ...NAMED,
});

const { status } = verdictSchema.shape;

export const trialSchema = verdictSchema.pick({ status: true, cause: true, detail: true }).extend(NAMED);
export type TrialResult = z.infer<typeof trialSchema>;

const rejudgedSchema = z.object({
  rejudged: z.number().describe('How many trials were judged again.'),
  changed: z.array(z.object({ trial: z.number(), from: status, to: status })),
  skipped: z.array(z.object({ trial: z.number(), detail: z.string() })),
});
export type Rejudged = z.infer<typeof rejudgedSchema>;

export const rejudgeResult = campaignResult.extend(rejudgedSchema.shape);

const { comparisons, notice, warnings, state, totals, stop_early } = summarySchema.shape;

export const compareResult = z.object({
  comparisons: comparisons.describe('One for each pair of arms.'),
  stop_early: stop_early.describe('What one campaign with stop_early saved.'),
  notice,
  warnings,
  gate,
});

export const reportResult = z.object({
  html: z.string(),
  junit: z.string().optional(),
  markdown: z.string().optional(),
  atif: z.string().optional(),
  state: state.optional().describe('Of a campaign.'),
  totals: totals.optional().describe('Of a campaign.'),
  stop_early,
  replays: replayTallySchema.optional().describe('Of a campaign that has any. They are in no total.'),
  warnings: warnings.optional().describe('Of a campaign: what may make its figures mislead.'),
  status: status.optional().describe('Of a single command or trial.'),
  ...NAMED,
  notice,
  gate,
});

const text = z.string().nullable();

export const trialEntrySchema = z.object({
  id: z.string().describe('As <campaign>/<number>, by which every command takes it.'),
  test: z.string(),
  arm: z.string(),
  repeat: z.number(),
  status: z
    .enum([...status.options, 'running', 'pending', 'saved'])
    .describe('By its last attempt. Saved: stop_early did not need it.'),
  cause: text,
  root_cause: briefCauseSchema.nullable(),
  directory: text.describe('Its project or scenario, on its host.'),
  attempts: z.number(),
  total_cost_usd: z.number().nullable().describe('Of all its attempts that have ended, with their workers.'),
  host: text,
  execution: text,
  started_at: text,
  ended_at: text,
});
export type TrialEntry = z.infer<typeof trialEntrySchema>;

export const trialsResult = z.object({ campaign: z.string(), state, trials: z.array(trialEntrySchema) });

const tallySchema = cellSchema.pick({ passed: true, failed: true, unjudged: true, pending: true, rate: true });
export type Tally = z.infer<typeof tallySchema>;

const listedCampaignSchema = z.union([
  z.object({
    id: z.string(),
    name: z.string(),
    state,
    started_at: z.string(),
    ended_at: text,
    ...tallySchema.shape,
    arms: z.array(z.object({ name: z.string(), commit: text, ...tallySchema.shape })),
    replays: replayTallySchema.optional().describe('If it has any. They are in no other count.'),
    total_cost_usd: z.number().nullable(),
    directory: z.string(),
  }),
  z.object({ id: z.string(), state: z.literal('unreadable'), detail: z.string() }),
]);
export type ListedCampaign = z.infer<typeof listedCampaignSchema>;

export const campaignListResult = z.object({ campaigns: z.array(listedCampaignSchema).describe('Newest first.') });
