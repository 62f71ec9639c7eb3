// What an owners case did and when. With the sessions' events, it is all that the verdict is made of.
// Times are seconds since the epoch, on the steady clock of their take.
import * as z from 'zod';
import { inheritanceSchema } from '../claude/user-config.js';
import { OWNERS_PHASES } from '../protocol/protocol.js';

const phaseSchema = z.enum(OWNERS_PHASES);

const promptSchema = z.object({
  session: z.string(),
  /** `ready`, or `launch` or `ask` with the phase. */
  purpose: z.string(),
  uuid: z.string(),
  at: z.number(),
});
export type Prompt = z.infer<typeof promptSchema>;

/** One playing of a phase. Its fields are filled in this order. */
const playSchema = z.object({
  phase: phaseSchema,
  owner: z.string().nullable(),
  lockedAt: z.number().optional(),
  /** The runs that are not ours: those there were before the launch, and those seen to be someone else's. */
  otherRuns: z.array(z.string()),
  launchedAt: z.number().optional(),
  run: z.string().optional(),
  /** The run waits in the lobby, and the launching turn has ended. */
  arrived: z.boolean().optional(),
  releasedAt: z.number().optional(),
  result: z.object({ at: z.number(), status: z.string().nullable() }).optional(),
  /** The window has closed with every session alive. */
  observed: z.boolean().optional(),
  /** Every other session has answered. With each, the files in the record's folder that hold its cut outputs. */
  asked: z.record(z.string(), z.array(z.string())).optional(),
});
export type Play = z.infer<typeof playSchema>;

/** One set of live sessions and what was played with it. A take that becomes void is followed by a new one. */
export const takeSchema = z.object({
  clockOffsetMs: z.number(),
  ready: z.boolean(),
  prompts: z.array(promptSchema),
  plays: z.array(playSchema),
  void: z.object({ phase: phaseSchema, reason: z.string() }).nullable(),
});
export type Take = z.infer<typeof takeSchema>;

export const factsSchema = z.object({
  version: z.literal(1),
  execution: z.string(),
  project: z.string(),
  task: z.string(),
  directory: z.string(),
  sessions: z.array(z.string()),
  wake: z.number(),
  grace: z.number(),
  inherited: inheritanceSchema,
  takes: z.array(takeSchema),
  /** Null while the case runs. */
  ended: z
    .object({
      exits: z.record(z.string(), z.number().nullable()),
      error: z.object({ code: z.string(), detail: z.string() }).nullable(),
    })
    .nullable(),
});
export type Facts = z.infer<typeof factsSchema>;

export const promptOf = (take: Take, session: string, purpose: string): Prompt | undefined =>
  take.prompts.find((prompt) => prompt.session === session && prompt.purpose === purpose);
