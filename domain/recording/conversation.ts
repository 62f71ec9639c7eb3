// What one model was told, and what it answered, turn by turn.
import * as z from 'zod';
import { blockSchema } from '../model/answer.js';

export const toldSchema = z.object({
  /** A `notice` tells that a background task has ended. A `context` is a project's instructions, or a worker's tools. */
  kind: z.enum(['prompt', 'result', 'notice', 'context']),
  /** The tool call of a result or a notice, or the name of a context. */
  id: z.string().optional(),
  text: z.string(),
});
export type Told = z.infer<typeof toldSchema>;

const failureSchema = z.object({ status: z.int().min(400).max(599), type: z.string(), message: z.string() });
export type Failure = z.infer<typeof failureSchema>;

export const turnSchema = z.strictObject({
  /** Since its last answer. */
  told: z.array(toldSchema),
  /** The conversation was compacted into this summary before the answer. */
  summary: z.string().optional(),
  /** Empty if the request failed. */
  answer: z.array(blockSchema),
  /** Only one that the answer does not imply. */
  stop: z.string().optional(),
  /** What ended the round in place of an answer. */
  failure: failureSchema.optional(),
});
export type Turn = z.infer<typeof turnSchema>;

export const conversationSchema = z.object({
  agent: z.enum(['session', 'subagent', 'relay', 'pi', 'claude']),
  /** How a replay finds it, and people are told of it, as "step survey" or "code_to_spec worker for module.cart". */
  role: z.string(),
  /** The step that it belongs to. */
  step: z.string().nullable(),
});
export type Conversation = z.infer<typeof conversationSchema>;

export const SESSION: Conversation = { agent: 'session', role: 'the session', step: null };
export const SUBAGENT: Conversation = { agent: 'subagent', role: 'a subagent', step: null };

export const ofKind = (told: Told[], kind: Told['kind']): Told[] => told.filter((one) => one.kind === kind);

export const firstPrompt = (told: Told[]): string => ofKind(told, 'prompt')[0]?.text ?? '';
