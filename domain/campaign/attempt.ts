// What is kept of one attempt at one trial. A single command is reported as such an attempt too.

import * as z from 'zod';
import { tokensSchema } from '../claude/spending.js';
import { workerSchema } from '../concorde/workers.js';
import { replaySchema } from '../replay/result.js';
import { verdictSchema } from '../verdicts/verdict.js';
import { setupSchema } from './setup.js';

/** Times are milliseconds since the epoch. An instant has no length. */
const periodSchema = z.object({ label: z.string(), from: z.number(), to: z.number(), isGood: z.boolean() });
export type Period = z.infer<typeof periodSchema>;

const spanSchema = periodSchema.extend({
  kind: z.enum(['round', 'run', 'worker', 'wake']),
  /** Of a run or a worker. */
  id: z.string().optional(),
  /** A run's key in its workflow, or else its Operation. */
  step: z.string().optional(),
  /** Of a round. */
  costUsd: z.number().nullable().optional(),
});
export type Span = z.infer<typeof spanSchema>;

/** A command within the attempt's own, such as the `adopt` of a case. */
const partSchema = periodSchema.extend({ step: z.string() });

/** What happened in a phase of an owners case. `session` names the transcript that shows it. */
const markSchema = periodSchema.extend({
  kind: z.enum(['lock', 'run', 'window', 'prompt', 'wake']),
  session: z.string().optional(),
});
export type Mark = z.infer<typeof markSchema>;

const phaseSchema = periodSchema.extend({ step: z.string(), marks: z.array(markSchema) });
export type Phase = z.infer<typeof phaseSchema>;

/** The plain output of a program that is no agent: the driver, a judge, a case's tests or a run. */
const outputSchema = z.object({ name: z.string(), file: z.string(), step: z.string().nullable() });
export type OutputFile = z.infer<typeof outputSchema>;

/** One conversation. Each log is of one process, and `message` is what that was sent, if it is known. */
const transcriptSchema = z.object({
  name: z.string(),
  /** The id of the worker whose session file it is. Without one, it is Claude Code's stream of events. */
  worker: z.string().optional(),
  /** In a replay: it is a conversation of the recording, and did not take place here. */
  isRecorded: z.boolean().optional(),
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
  /** The id of its execution on that host. */
  execution: z.string().optional(),
  /** Its project, or scenario directory, on that host. */
  directory: z.string().nullable(),
  startedAt: z.number(),
  endedAt: z.number(),
  /** Of its sessions. Null is unknown, and unless `isCostComplete` it is a lower bound. */
  costUsd: z.number().nullable(),
  isCostComplete: z.boolean(),
  /** Of its sessions. */
  tokens: tokensSchema.nullable().optional(),
  /** A session of it called a tool, and so has cost something, whatever it reported. */
  didWork: z.boolean().optional(),
  /** What its sessions were allowed to cost. */
  capUsd: z.number().nullable().optional(),
  workersCostUsd: z.number().nullable(),
  workers: z.array(workerSchema).optional(),
  setup: setupSchema.optional(),
  timeline: z.array(spanSchema),
  parts: z.array(partSchema).optional(),
  phases: z.array(phaseSchema).optional(),
  transcripts: z.array(transcriptSchema),
  outputs: z.array(outputSchema).optional(),
  /** For a case: which it is, and what was graded. */
  graded: z.object({ instance: z.string().nullable(), ref: z.string().nullable() }).optional(),
  replay: replaySchema.optional(),
});
export type Attempt = z.infer<typeof attemptSchema>;
