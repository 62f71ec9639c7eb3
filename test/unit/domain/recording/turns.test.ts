import { expect, test } from '@jest/globals';
import { TurnReader } from '../../../../domain/recording/turns.js';

function turnsOf(...lines) {
  const reader = new TurnReader({ withTools: false, isContinuation: (prompt) => prompt === 'Go on.' });
  return [...lines.flatMap((line) => reader.add(line)), ...reader.finish()];
}

const user = (content) => ({ type: 'user', message: { role: 'user', content } });
const assistant = (id, block, more = {}) => ({ type: 'assistant', message: { id, content: [block], ...more } });
const text = (words) => ({ type: 'text', text: words });
const call = (id) => ({ type: 'tool_use', id, name: 'Bash', input: { command: id } });
const result = (id, content) => user([{ type: 'tool_result', tool_use_id: id, content }]);
const pi = (message) => ({ type: 'message', id: 'a', parentId: null, timestamp: '2026-01-01T00:00:00Z', message });

test("an answer's blocks are one turn, though a result comes between them, and thinking is left out", () => {
  const turns = turnsOf(
    user('Do it.<system-reminder>\nToday is Monday.</system-reminder>'),
    assistant('m1', { type: 'thinking', thinking: 'Hm.', signature: 'of-an-account' }),
    assistant('m1', call('a')),
    result('a', 'A'),
    assistant('m1', call('b')),
    result('b', [text('B')]),
    assistant('m2', text('Done'), { stop_reason: 'max_tokens' }),
  );
  expect(turns).toEqual([
    { told: [{ kind: 'prompt', text: 'Do it.' }], answer: [call('a'), call('b')] },
    {
      told: ['a', 'b'].map((id) => ({ kind: 'result', id, text: id.toUpperCase() })),
      answer: [text('Done')],
      stop: 'max_tokens',
    },
  ]);
});

test('a notice keeps each of its fields whole, but not its usage', () => {
  const notice =
    '<task-notification><task-id>abc</task-id><tool-use-id>a</tool-use-id><status>completed</status>' +
    '<result>one\ntwo</result><usage>12</usage></task-notification>';
  expect(turnsOf(user(notice), assistant('m1', text('Fine.')))[0].told).toEqual([
    { kind: 'notice', id: 'a', text: 'status: completed\nresult: one\ntwo\ntask-id: abc' },
  ]);
});

test("a provider's error is a turn, without Claude Code's advice", () => {
  const said = 'API Error: 529 Overloaded. This is a server-side issue, so check 10.0.0.1.';
  const failed = { ...assistant('m1', text(said), { model: '<synthetic>' }), isApiErrorMessage: true };
  const turns = turnsOf(user('Do it.'), failed, user('Go on.'), assistant('m2', text('Done.')));
  expect(turns.map(({ failure }) => failure)).toEqual([
    { status: 529, type: 'api_error', message: 'Overloaded' },
    undefined,
  ]);
});

test('a session that was lost and resumed has a failure in that place', () => {
  const turns = turnsOf(user('Do it.'), assistant('m1', call('a')), user('Go on.'), assistant('m2', text('Done.')));
  expect(turns.map(({ failure, told }) => [failure?.status, told.map((one) => one.text)])).toEqual([
    [undefined, ['Do it.']],
    [500, []],
    [undefined, ['Go on.']],
  ]);
});

test("an error that pi got past by itself is no turn, and another provider's ids become ones of the Messages API", () => {
  const turns = turnsOf(
    pi({ role: 'user', content: [text('Do it.')] }),
    pi({ role: 'assistant', content: [], stopReason: 'error', errorMessage: '429 Slow down' }),
    pi({ role: 'assistant', content: [{ type: 'toolCall', id: 'call|1', name: 'read', arguments: { path: 'a' } }] }),
  );
  expect(turns).toEqual([
    {
      told: [{ kind: 'prompt', text: 'Do it.' }],
      answer: [{ type: 'tool_use', id: 'call_1', name: 'read', input: { path: 'a' } }],
    },
  ]);
});
