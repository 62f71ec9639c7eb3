// What is kept of one attempt at one trial. A single command is reported as such an attempt too.

import * as z from 'zod';
import { workerSchema } from '../concorde/workers.js';
import { verdictSchema } from '../verdicts/verdict.js';
import { setupSchema } from './setup.js';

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
  /** A session of it called a tool, and so has cost something, whatever it reported. */
  didWork: z.boolean().optional(),
  /** What its sessions were allowed to cost. */
  capUsd: z.number().nullable().optional(),
  workersCostUsd: z.number().nullable(),
  workers: z.array(workerSchema).optional(),
  setup: setupSchema.optional(),
  timeline: z.array(spanSchema),
  transcripts: z.array(transcriptSchema),
});
export type Attempt = z.infer<typeof attemptSchema>;
