// A model whose answers a test spells out, for what the scripted model does not do.
import { serveModel } from '../../adapters/model/server.js';
import { encodeError, encodeMessage } from '../../domain/model/answer.js';

let calls = 0;

export const call = (name, input) => ({ type: 'tool_use', id: `toolu_test_${++calls}`, name, input });

export const bash = (command, more = {}) => call('Bash', { command, ...more });

export const say = (text) => ({ type: 'text', text });

const textOf = (content) =>
  typeof content === 'string' ? content : content.map((block) => block.text ?? textOf(block.content ?? '')).join('\n');

/**
 * `answer` gets `{ last, isAgent }`, where `last` is all text since the model's last answer. It gives blocks, or a text
 * that is the message of an error 400.
 */
export async function withTestModel(answer, use) {
  const model = await serveModel('The test model', async ({ body, headers }) => {
    const since = body.messages.slice(body.messages.findLastIndex(({ role }) => role === 'assistant') + 1);
    const last = since.map(({ content }) => textOf(content)).join('\n');
    const content = await answer({ last, isAgent: 'x-claude-code-agent-id' in headers });
    if (typeof content === 'string') return encodeError(400, 'invalid_request_error', content);
    const usage = { input_tokens: 1000, output_tokens: 100 };
    return encodeMessage({ id: `msg_test_${++calls}`, model: body.model, content, usage }, body.stream === true);
  });
  try {
    return await use({ ANTHROPIC_BASE_URL: model.url });
  } finally {
    await model.close();
  }
}

/** Gives the answers one after the other. One that is a function gets the text that it answers. */
export function inTurn(...answers) {
  return ({ last }) => {
    const next = answers.shift() ?? [say('Nothing more.')];
    return typeof next === 'function' ? next(last) : next;
  };
}
