import * as z from 'zod';
import { workRecordSchema } from '../concorde/work.js';
import { replaySchema } from '../replay/result.js';
import { gate, NAMED } from './shared.js';

export const replayResult = z.object({
  ...replaySchema.shape,
  cost_usd: z.number().nullable().describe('Of its sessions: 0, unless real models took over.'),
  workers_cost_usd: workRecordSchema.shape.workers_cost_usd,
  ...NAMED,
  gate,
});

export const replaySaveResult = z.object({
  files: z.array(z.string()).describe("The recording, and its project's commit if GitHub does not have that."),
  command: z.string(),
  verdict: replaySchema.shape.recorded_verdict,
  answers: z.number(),
  project_files: z
    .array(z.string())
    .describe("Those that it holds whole, since they differed from the project's commit."),
});
