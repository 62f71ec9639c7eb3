// The part of the Messages API's wire format that Claude Code and pi use.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';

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

export function encodeJson(model: string, reply: Reply): string {
  return JSON.stringify({ ...envelope(model), content: [contentBlock(reply)], stop_reason: stopReason(reply) });
}

export function encodeStream(model: string, reply: Reply): string {
  const [empty, delta] =
    reply.type === 'text'
      ? [{ text: '' }, { type: 'text_delta', text: reply.text }]
      : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) }];
  const events = [
    { type: 'message_start', message: { ...envelope(model), usage: { ...USAGE, output_tokens: 0 } } },
    { type: 'content_block_start', index: 0, content_block: { ...contentBlock(reply), ...empty } },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: stopReason(reply), stop_sequence: null }, usage: USAGE },
    { type: 'message_stop' },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}

export function encodeError(type: string, message: string): string {
  return JSON.stringify({ type: 'error', error: { type, message } });
}

function envelope(model: string): object {
  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    stop_reason: null,
    stop_sequence: null,
    usage: USAGE,
  };
}

function contentBlock(reply: Reply): object {
  return reply.type === 'text' ? reply : { ...reply, id: newId('toolu') };
}

function stopReason(reply: Reply): string {
  return reply.type === 'text' ? 'end_turn' : 'tool_use';
}

function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll('-', '')}`;
}
