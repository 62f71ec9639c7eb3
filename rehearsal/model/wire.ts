// The part of the Messages API's wire format that Claude Code and pi use.

import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { encodeMessage, type HttpAnswer } from '../../domain/model/answer.js';

const textBlock = z.object({ type: z.literal('text'), text: z.string() });

/** A block that no script reads, such as an image. A malformed block of a type that we do read is still refused. */
const ignoredBlock = z
  .object({ type: z.string().refine((type) => !['text', 'tool_use', 'tool_result'].includes(type)) })
  .transform(() => ({ type: 'ignored' as const }));

const toolUseBlock = z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string() });

const toolResultBlock = z.object({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  content: z.union([z.string(), z.array(z.union([textBlock, ignoredBlock]))]).default(''),
  is_error: z.boolean().default(false),
});

const message = z.object({
  role: z.enum(['user', 'assistant', 'system']),
  content: z.union([
    z.string().transform((text) => [{ type: 'text' as const, text }]),
    z.array(z.union([textBlock, toolUseBlock, toolResultBlock, ignoredBlock])),
  ]),
});

const tool = z.object({ name: z.string(), input_schema: z.record(z.string(), z.unknown()).default({}) });

export const messagesRequest = z.object({
  model: z.string(),
  messages: z.array(message).min(1),
  tools: z.array(tool).default([]),
  stream: z.boolean().default(false),
});

export type Message = z.infer<typeof message>;
export type Tool = z.infer<typeof tool>;
export type ToolResultBlock = z.infer<typeof toolResultBlock>;

/** One answer of the model: words that end its turn, or one tool call. */
export type Reply = { type: 'text'; text: string } | { type: 'tool_use'; name: string; input: object };

/** Every answer reports the same usage, so a session's cost follows from its number of answers. */
const USAGE = { input_tokens: 1000, output_tokens: 100 };

const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`;

export function encodeReply(model: string, reply: Reply, asStream: boolean): HttpAnswer {
  const block = reply.type === 'text' ? reply : { ...reply, input: { ...reply.input }, id: newId('toolu') };
  return encodeMessage({ id: newId('msg'), model, content: [block], usage: USAGE }, asStream);
}
