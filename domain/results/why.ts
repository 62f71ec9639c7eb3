// The results of `why` and `logs`.

import * as z from 'zod';
import { replaySchema } from '../replay/result.js';
import { briefCauseSchema, chainSchema, verdictSchema } from '../verdicts/verdict.js';

const { status } = verdictSchema.shape;
const execution = z.string().nullable().describe('Null for a folder whose execution is not known.');

export const whyResult = z.object({
  target: z.string().describe('What is explained. For a campaign, the first trial with its commonest root cause.'),
  execution,
  verdict: z.enum([...status.options, 'running']),
  cause: z.string(),
  detail: z.string(),
  root_cause: briefCauseSchema.nullable(),
  chain: chainSchema,
  traceback: z.string().nullable().describe('What a program that crashed, or a test that failed, printed.'),
  evidence: z
    .array(
      z.object({
        what: z.string(),
        file: z.string(),
        last: z.array(z.string()).describe("A transcript's last entries, or an output's last lines."),
      }),
    )
    .describe('The most telling first.'),
  replay: replaySchema.optional().describe('For a replay: its result, beside that of its recording.'),
  next: z.array(z.string()).describe('The commands to go on with, quoted for a shell. The free ones come first.'),
  causes: z
    .array(z.object({ verdict: status, root_cause: briefCauseSchema, trials: z.array(z.string()) }))
    .optional()
    .describe('For a campaign: its 20 commonest root causes, those of failed trials first.'),
});
export type Why = z.infer<typeof whyResult>;

const entrySchema = z.object({
  kind: z.enum(['prompt', 'text', 'thinking', 'call', 'output', 'note', 'end']),
  at: z.string().nullable(),
  text: z.string().optional().describe('Of all but a call.'),
  tool: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional(),
  call: z.string().optional().describe('The same for a call and its output.'),
  is_error: z.literal(true).optional(),
  subagent: z.string().optional().describe('The call that started the subagent whose entry it is.'),
});
export type LoggedEntry = z.infer<typeof entrySchema>;

const step = z.string().nullable();

export const logsResult = z.object({
  execution,
  step,
  transcripts: z.array(
    z.object({
      name: z.string(),
      worker: z.string().nullable().describe('Null for a session.'),
      step,
      files: z.array(z.string()),
      entries: z.array(entrySchema),
    }),
  ),
  outputs: z
    .array(z.object({ name: z.string(), file: z.string(), step, text: z.string().describe('Its last 200 KB.') }))
    .describe("Of the driver, a judge, a case's tests, and whatever program or run failed."),
});
export type Logs = z.infer<typeof logsResult>;
