// The fields of session.json, the public record of a session.
import * as z from 'zod';
import { roundResultSchema } from '../claude/round-digest.js';
import { tokensSchema } from '../claude/spending.js';
import { inheritanceSchema } from '../claude/user-config.js';
import { workRecordSchema } from '../concorde/work.js';
import { outcomeSchema } from './outcome.js';
import { reviewSchema } from './session.js';

export const roundRecordSchema = z.object({
  round: z.number(),
  log: z.string(),
  exit: z.number().nullable(),
  result: roundResultSchema.nullable().describe("Claude Code's last result, whose cost is a running total."),
  actions: z.number().describe('How many tools it called.'),
  woke_for: z.array(z.string()).describe('The runs that it left behind, and of which the next round was told.'),
  cost_usd: z.number().nullable().describe('Of this round alone.'),
  tokens: tokensSchema.nullable(),
  stderr: z.string().optional(),
  problem: z.string().optional(),
  left_behind: z.array(z.string()).optional().describe('The runs of which no later round was told.'),
  stopped: reviewSchema.shape.stopped.unwrap().optional().describe('Why we stopped it.'),
  lost: z.literal(true).optional().describe('Its process or its conversation was lost.'),
  paused_seconds: z.number().optional().describe('How long the session then waited for the API.'),
  continues: z.number().optional().describe('The lost or paused round whose work it took up.'),
});
export type RoundRecord = z.infer<typeof roundRecordSchema>;

/** What a command that held a session passes on of it. */
export const sessionFieldsSchema = z.object({
  outcome: outcomeSchema.nullable().describe('Null while the session runs.'),
  cost_usd: z.number().nullable().describe('Of the session, without its workers.'),
});
export type SessionFields = z.infer<typeof sessionFieldsSchema>;

export const sessionRecordSchema = z.object({
  project: z.string(),
  session_id: z.string().nullable(),
  prompt: z.string(),
  started_at: z.string(),
  ended_at: z.string().nullable(),
  end: z.string().nullable().describe('idle, exited, no_session, rounds_exhausted, or the code of an error.'),
  progress: z.string().optional().describe('As in the error that ended it.'),
  file: z.string().optional().describe('As in the error that ended it.'),
  rounds: z.array(roundRecordSchema),
  final: z.string().nullable().describe('Its last answer.'),
  ...sessionFieldsSchema.shape,
  tokens: tokensSchema.nullable(),
  cost_complete: z.boolean().describe('If false, cost_usd is a lower bound.'),
  // A session that still runs has only the cost.
  ...workRecordSchema.partial().required({ workers_cost_usd: true }).shape,
  isolated: z.boolean().optional(),
  inherited: inheritanceSchema.describe("The names of what it had of its user's own Claude Code configuration."),
  directory: z.string(),
  execution: z.string(),
});
export type PublicSession = z.infer<typeof sessionRecordSchema>;
