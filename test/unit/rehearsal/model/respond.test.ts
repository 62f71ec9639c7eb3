// Conversations that depend on timing, and so cannot be had from the real CLI on demand.
import { expect, test } from '@jest/globals';
import { readConversation } from '../../../../rehearsal/model/conversation.js';
import { respond } from '../../../../rehearsal/model/server/respond.js';
import { messagesRequest, type Reply } from '../../../../rehearsal/model/wire.js';

const LAUNCH = 'Call the Workflow tool with the saved workflow `concorde-tiny` and these args:\n{"mode": "no-ask"}';
const INTERRUPTED = 'This session was interrupted. Its last message:\n\n';
const WAKE = "This message stands in for Claude Code's notification.\n- run one: ok";
const WOKEN = '```sh woken\necho woken\n```';

const text = (role: string, ...texts: string[]): object => ({
  role,
  content: texts.map((text) => ({ type: 'text', text })),
});
const call = (id: string, name: string): object => ({ role: 'assistant', content: [{ type: 'tool_use', id, name }] });
const result = (id: string, content: string, is_error = false): object => ({
  role: 'user',
  content: [{ type: 'tool_result', tool_use_id: id, content, is_error }],
});
const ended = (id: string, status: string): string =>
  `<system-reminder>\n<task-notification>\n<tool-use-id>${id}</tool-use-id>\n<status>${status}</status>\n</task-notification>\n</system-reminder>`;

function reply(...messages: object[]): Reply {
  return respond(readConversation(messagesRequest.parse({ model: 'm', messages }).messages, false));
}

test("launches an interrupted workflow again, and does not take the old one's end for the new one's", () => {
  const resumed = [text('user', LAUNCH), call('old', 'Workflow'), text('user', INTERRUPTED + LAUNCH)];
  expect(reply(...resumed)).toEqual({
    type: 'tool_use',
    name: 'Workflow',
    input: { name: 'concorde-tiny', args: { mode: 'no-ask' } },
  });
  expect(
    reply(...resumed, call('new', 'Workflow'), result('new', 'Launched'), text('system', ended('old', 'stopped'))),
  ).toMatchObject({ text: expect.stringContaining('is running') });
});

test.each([
  ['a system message', [result('w', 'Launched'), text('system', ended('w', 'failed'))]],
  ['the tool result', [result('w', `Launched\n\n${ended('w', 'failed')}`)]],
])('reports at once when the end of a workflow comes mid-turn, in %s', (_, messages) => {
  expect(reply(text('user', LAUNCH), call('w', 'Workflow'), ...messages)).toMatchObject({
    name: 'Bash',
    input: { command: '.concorde/bin/concorde workflow report' },
  });
});

test('runs the woken blocks of a prompt that only its repetition preserves', () => {
  expect(reply(text('user', INTERRUPTED + WOKEN), text('assistant', 'Done.'), text('user', WAKE))).toMatchObject({
    input: { command: 'echo woken' },
  });
});

test('starts an interrupted wake again, though it is merged with its original', () => {
  const messages = [text('user', WOKEN), text('assistant', 'Done.'), text('user', WAKE, INTERRUPTED + WAKE)];
  expect(reply(...messages)).toMatchObject({ input: { command: 'echo woken' } });
  expect(reply(...messages, call('b', 'Bash'), result('b', 'woken'))).toMatchObject({ text: 'Noted:\n- run one: ok' });
});

test('says that the last command failed', () => {
  expect(reply(text('user', '```sh\r\nfalse\r\n```\r\n'), call('b', 'Bash'), result('b', 'Exit code 1', true))).toEqual(
    {
      type: 'text',
      text: 'The last command failed.\nExit code 1',
    },
  );
});

test('does not run a block that is quoted inside another', () => {
  expect(reply(text('user', '````markdown\n```sh\nfalse\n```\n````'))).toMatchObject({
    text: expect.stringContaining('scripted model'),
  });
});
