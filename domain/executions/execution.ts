import * as z from 'zod';
import { answerSchema } from '../common/answer.js';
import { requestSchema } from './request.js';

/** The version of an execution's folder and of all that is in it. */
export const EXECUTION_VERSION = 1;
export const EXECUTION_ID = /^[a-z]+(-[a-z]+)*-\d{8}-\d{6}-[0-9a-f]{6}$/;

/** What the id of a part adds to that of its command. */
export const PART_ID = /(\/[a-z0-9][a-z0-9.-]*)+$/;

export const executionSchema = z.object({
  version: z.literal(EXECUTION_VERSION),
  id: z.string(),
  createdAt: z.number(),
  /** The caller's, which its children get. */
  umask: z.number(),
  /** The Temporal service that holds its workflow. */
  service: z.string(),
  /** The project that it holds while it is open. */
  lease: z.string().nullable(),
  request: requestSchema,
  /** A folder whose environment it has in place of its caller's, until that is lifted. Its parts have it too. */
  confinement: z.string().optional(),
});
export type ExecutionRecord = z.infer<typeof executionSchema>;

export const endingSchema = z.enum(['completed', 'failed', 'cancelled', 'terminated']);
export type Ending = z.infer<typeof endingSchema>;

/** Written when the end is decided. From then on no job starts. */
export const closingSchema = z.object({ ending: endingSchema, at: z.number() });

export const resultSchema = z.object({ ending: endingSchema, endedAt: z.number(), answer: answerSchema });
export type Result = z.infer<typeof resultSchema>;

/** Where the work stands, for whoever watches. Nothing is decided by it. */
export const progressSchema = z.object({
  step: z.string(),
  /** The part under way, whose own progress tells more. */
  part: z.string().optional(),
  round: z.number().optional(),
  /** The log of the round under way. */
  log: z.string().optional(),
  /** The run store in which a Concorde workflow shows its steps. */
  store: z.string().optional(),
  costUsd: z.number().nullable().optional(),
});
export type Progress = z.infer<typeof progressSchema>;
