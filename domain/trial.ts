// What is kept of one attempt at one trial. A single command is reported as such an attempt too.
import * as z from 'zod';
import { setupSchema } from './setup.js';
import { workerSchema } from './workers.js';

const trialStatusSchema = z.enum(['passed', 'failed', 'unjudged']);
export type TrialStatus = z.infer<typeof trialStatusSchema>;

/** The deepest link of an error chain, or the failure itself where it has no chain. */
export const rootCauseSchema = z.object({
  code: z.string(),
  detail: z.string(),
  /** The workflow's step, the Operation or the step of a preparation in which it happened. */
  step: z.string().nullable(),
  worker: z.string().nullable(),
  /** The files and folders that show it, the most telling first. */
  evidence: z.array(z.string()),
});
export type RootCause = z.infer<typeof rootCauseSchema>;

export const verdictSchema = z.object({
  status: trialStatusSchema,
  /** A word by which failures are grouped, such as `api_unavailable` or a check's name. */
  cause: z.string(),
  detail: z.string(),
  checks: z.array(z.object({ check: z.string(), passed: z.boolean(), detail: z.string() })),
  /** Of a failed or unjudged one. */
  rootCause: rootCauseSchema.optional(),
});
export type TrialVerdict = z.infer<typeof verdictSchema>;

/** Times are milliseconds since the epoch. A wake has no length. */
const spanSchema = z.object({
  kind: z.enum(['round', 'run', 'worker', 'wake']),
  label: z.string(),
  from: z.number(),
  to: z.number(),
  isGood: z.boolean(),
});
export type Span = z.infer<typeof spanSchema>;

/** One conversation. Each log is of one process, and `message` is what that was sent, if it is known. */
const transcriptSchema = z.object({
  name: z.string(),
  /** The id of the worker whose session file it is. Without one, it is Claude Code's stream of events. */
  worker: z.string().optional(),
  logs: z.array(z.object({ file: z.string(), message: z.string().nullable() })),
});
export type TranscriptFiles = z.infer<typeof transcriptSchema>;

export const attemptSchema = verdictSchema.extend({
  version: z.literal(1),
  /** Its place in the campaign's order, from 1. The trial's result is that of its last attempt. */
  trial: z.number(),
  attempt: z.number(),
  test: z.string(),
  arm: z.string(),
  repeat: z.number(),
  host: z.string(),
  /** Its project, or scenario directory, on that host. */
  directory: z.string().nullable(),
  startedAt: z.number(),
  endedAt: z.number(),
  /** Of its sessions. Null is unknown, and unless `isCostComplete` it is a lower bound. */
  costUsd: z.number().nullable(),
  isCostComplete: z.boolean(),
  workersCostUsd: z.number().nullable(),
  workers: z.array(workerSchema).optional(),
  setup: setupSchema.optional(),
  timeline: z.array(spanSchema),
  transcripts: z.array(transcriptSchema),
});
export type Attempt = z.infer<typeof attemptSchema>;
