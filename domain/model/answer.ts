// A model's answer, and how the Messages API sends it.
import * as z from 'zod';

export const blockSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.record(z.string(), z.unknown()) }),
]);
export type Block = z.infer<typeof blockSchema>;

export interface Message {
  id: string;
  model: string;
  content: Block[];
  /** By default, that which its content calls for. */
  stopReason?: string;
  usage: { input_tokens: number; output_tokens: number };
}

export interface HttpAnswer {
  status: number;
  contentType: string;
  body: string;
}

export const callsTool = (content: Block[]): boolean => content.some(({ type }) => type === 'tool_use');

function blockEvents(block: Block, index: number): { type: string; [field: string]: unknown }[] {
  const [empty, delta] =
    block.type === 'text'
      ? [{ text: '' }, { type: 'text_delta', text: block.text }]
      : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...empty } },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
}

export function encodeMessage({ id, model, content, stopReason, usage }: Message, asStream: boolean): HttpAnswer {
  const ending = { stop_reason: stopReason ?? (callsTool(content) ? 'tool_use' : 'end_turn'), stop_sequence: null };
  const whole = { id, type: 'message', role: 'assistant', model, content, ...ending, usage };
  if (!asStream) return { status: 200, contentType: 'application/json', body: JSON.stringify(whole) };
  const opening = { ...whole, content: [], stop_reason: null, usage: { ...usage, output_tokens: 0 } };
  const events = [
    { type: 'message_start', message: opening },
    ...content.flatMap(blockEvents),
    { type: 'message_delta', delta: ending, usage },
    { type: 'message_stop' },
  ];
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  return { status: 200, contentType: 'text/event-stream', body };
}

export const encodeError = (status: number, type: string, message: string): HttpAnswer => ({
  status,
  contentType: 'application/json',
  body: JSON.stringify({ type: 'error', error: { type, message } }),
});
