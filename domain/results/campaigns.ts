// The results of `campaign`, `compare` and `report`.
import * as z from 'zod';
import { descriptionSchema } from '../campaign/description-schema.js';
import { cellSchema, summarySchema } from '../campaign/summary.js';
import { verdictSchema } from '../verdicts/verdict.js';

const gateSchema = z.object({ passed: z.boolean(), failures: z.array(z.string()) });
export type Gate = z.infer<typeof gateSchema>;

const gate = gateSchema.optional().describe('With --fail-under or --fail-on-regression.');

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
  })
  .meta({ id: 'summary' });

export const campaignRunResult = z.union([campaignResult, descriptionSchema]).describe('With --dry-run, the plan.');

const { status } = verdictSchema.shape;

export const trialSchema = verdictSchema.pick({ status: true, cause: true, detail: true });
export type TrialResult = z.infer<typeof trialSchema>;

const rejudgedSchema = z.object({
  rejudged: z.number().describe('How many trials were judged again.'),
  changed: z.array(z.object({ trial: z.number(), from: status, to: status })),
  skipped: z.array(z.object({ trial: z.number(), detail: z.string() })),
});
export type Rejudged = z.infer<typeof rejudgedSchema>;

export const rejudgeResult = campaignResult.extend(rejudgedSchema.shape);

const { comparisons, notice, warnings, state, totals } = summarySchema.shape;

export const compareResult = z.object({
  comparisons: comparisons.describe('One for each pair of arms.'),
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
  warnings: warnings.optional().describe('Of a campaign: what may make its figures mislead.'),
  status: status.optional().describe('Of a single command.'),
  notice,
  gate,
});
