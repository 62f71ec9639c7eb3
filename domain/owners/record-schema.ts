// The fields of owners.json, the public record of an owners case.
import * as z from 'zod';
import { outcomeSchema } from '../session/outcome.js';
import { factsSchema, takeSchema } from './facts.js';

const verdictSchema = z.object({
  session: z.string(),
  owner: z.boolean(),
  woken: z.boolean(),
  turns: z.number(),
  notifications: z.array(z.string()),
});
export type Verdict = z.infer<typeof verdictSchema>;

const phaseRecordSchema = z.object({
  phase: z.string(),
  owner: z.string().nullable().describe('The session that launched the run, if one did.'),
  run: z.string().nullable(),
  status: z.string().nullable().describe("That of the run's result."),
  verdicts: z.array(verdictSchema),
  seen: z
    .array(z.object({ session: z.string(), how: z.string(), ok: z.boolean() }))
    .describe('Whether each other session found the run with its right status.'),
  problems: z.array(z.string()),
  window: z
    .object({ from: z.number(), run_ended: z.number(), until: z.number() })
    .describe('The time in which a wake counts, in seconds since the epoch.'),
});
export type PhaseRecord = z.infer<typeof phaseRecordSchema>;

export const caseRecordSchema = z.object({
  ...factsSchema.pick({ project: true, task: true, directory: true, execution: true }).shape,
  status: z.enum(['passed', 'failed', 'running', 'error']),
  sessions: z.array(
    z.object({
      name: z.string(),
      session_id: z.string().nullable(),
      log: z.string(),
      stderr: z.string().describe('The file that holds it.'),
      exit: z.number().nullable(),
    }),
  ),
  phases: z.array(phaseRecordSchema),
  problems: z.array(z.string()),
  void: z.array(takeSchema.shape.void.unwrap()).describe('The phases that were interrupted, and so do not count.'),
  stray_wakes: z
    .array(z.object({ session: z.string(), kind: z.string(), at: z.number() }))
    .describe('Those outside every window. They count for nothing.'),
  error: factsSchema.shape.ended.unwrap().shape.error.unwrap().optional(),
  outcome: outcomeSchema.nullable(),
  cost_usd: z.number().nullable(),
});
export type CaseRecord = z.infer<typeof caseRecordSchema>;
