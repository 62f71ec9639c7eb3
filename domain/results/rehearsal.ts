// The results of `rehearsal` and `demo`.

import * as z from 'zod';
import { bisectResult } from './campaigns.js';
import { replayResult } from './replay.js';

export const rehearsalUpResult = z.object({
  env: z.record(z.string(), z.string()).describe('The variables that select the rehearsal.'),
  repository: z.string(),
  rev: z.string(),
  instance: z.string().describe("The file of the sample's SWE-bench case."),
});

export const rehearsalDownResult = z.object({
  directory: z.string(),
  cancelled: z.array(z.string()).describe('The executions that were unfinished.'),
});

const runSchema = z.object({ status: z.literal('ok'), summary: z.unknown().optional().describe("Concorde's own.") });

const eachSchema = z.object({
  project: z.string(),
  claude: runSchema,
  driver: runSchema,
  runs: z.number().describe('How many `watch` listed.'),
  owners: z.object({ status: z.literal('passed'), directory: z.string() }),
  dogfood: z.object({ passed: z.literal(true), directory: z.string() }),
  case: z.object({ resolved: z.literal(true), project: z.string() }),
});
export type DemoOfEach = z.infer<typeof eachSchema>;

const campaignSchema = z.object({
  campaign: z.string(),
  verdict: z.literal('worse'),
  detail: z.string(),
  report: z.string().describe('The HTML file.'),
});
export type DemoOfCampaign = z.infer<typeof campaignSchema>;

const briefReplaySchema = z.object(replayResult.shape).pick({
  execution: true,
  replay: true,
  verdict: true,
  recorded_verdict: true,
  answers: true,
  cost_usd: true,
  workers_cost_usd: true,
});

const replaySchema = z.object({
  project: z.string().describe('That of the recorded run.'),
  faulty: briefReplaySchema.describe('The replay with the fault.'),
  mended: briefReplaySchema.describe('The replay without it.'),
  report: z.string().describe('The HTML file, of the second replay.'),
});
export type DemoOfReplay = z.infer<typeof replaySchema>;

const foundSchema = bisectResult.pick({ campaign: true, commit: true, confidence: true, trials: true, cost_usd: true });

const bisectSchema = z.object({
  replayed: foundSchema.describe('The search by replay.'),
  sampled: foundSchema.describe('The search for a fault that shows only part of the time.'),
  report: z.string().describe('The HTML file, of the second search.'),
});
export type DemoOfBisect = z.infer<typeof bisectSchema>;

const demo = { rehearsal: z.literal(true), directory: z.string(), ui: z.string().nullable() };

export const demoResult = z
  .union([eachSchema.extend(demo), campaignSchema.extend(demo), replaySchema.extend(demo), bisectSchema.extend(demo)])
  .describe('For `demo campaign`, the second form, for `demo replay` the third, and for `demo bisect` the fourth.');
