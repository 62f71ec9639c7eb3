import { expect, test } from '@jest/globals';
import * as z from 'zod';
import { readConversation } from '../../../../rehearsal/model/conversation.js';
import { respond } from '../../../../rehearsal/model/server/respond.js';
import { messagesRequest } from '../../../../rehearsal/model/wire.js';

const text = z.string().min(1);

/** Concorde's schema of a worker's result, with an output that requires every kind of value. */
const resultSchema = z.strictObject({
  status: z.enum(['ok', 'blocked', 'failed']),
  summary: text,
  error: z
    .strictObject({
      code: z.string().regex(/^[a-z][a-z0-9_]*$/),
      detail: text,
      evidence: z.array(z.object({})),
      attempts: z.array(text),
      unhandled: z.strictObject({ reason: z.enum(['decision', 'capability']), explanation: text }),
      options: z.array(text),
      recommendation: z.string(),
    })
    .nullable(),
  proposed_deletions: z.array(text),
  output: z.strictObject({
    version: z.literal(2),
    verdict: z.enum(['yes', 'no']),
    plan: z.strictObject({ steps: z.array(text).min(1), size: z.int().min(1), isSafe: z.boolean() }),
    note: text.nullable(),
  }),
});

function reply(prompt: string, name: string, schema: z.ZodType) {
  const request = messagesRequest.parse({
    model: 'm',
    messages: [{ role: 'user', content: prompt }],
    tools: [{ name, input_schema: z.toJSONSchema(schema) }],
  });
  return respond(readConversation(request.messages, false, request.tools));
}

test.each(['concorde_result', 'StructuredOutput'])(
  'an unknown brief gets a blocked result by %s, and runs nothing',
  (name) => {
    const answer = reply('Understand this.\n\n```sh\necho hello\n```', name, resultSchema);
    expect(answer).toMatchObject({ type: 'tool_use', name });
    expect(resultSchema.parse(answer.input)).toMatchObject({ status: 'blocked', error: { code: 'unknown_task' } });
  },
);

test('a conversation with another structured output is no worker', () => {
  expect(reply('Hello.', 'StructuredOutput', z.object({ status: text })).type).toBe('text');
});
