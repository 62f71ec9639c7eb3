import { expect, test } from '@jest/globals';
import { isGranted, subjectOf } from '../../../../domain/claude/grants.js';
import { RoundDigest } from '../../../../domain/claude/round-digest.js';
import { completed, roundOutcome, unjudged } from '../../../../domain/session/outcome.js';
import { sessionOutcome } from '../../../../domain/session/session-record.js';

test.each([
  ['c report', true],
  [`c report --lost 'a|b' "c;d" e\\&f 2>&1`, true],
  ['c report 2>/dev/null; c report\n', true],
  ['c report | jq .', false],
  ['c report && rm x', false],
  ['c report\nrm x', false],
  ['c report > out.json', false],
  ['c report "$(other)"', false],
  ['c report `other`', false],
  ['c reporter', false],
  [null, false],
])('%j lies within a grant of `c report`: %s', (command, expected) => {
  expect(isGranted('Bash', command, ['Read', 'Bash(c report:*)'])).toBe(expected);
});

test('the grant of a saved workflow covers no other workflow', () => {
  const inputs = [{ name: 'ours' }, { name: 'other' }, { name: 'ours', scriptPath: 'x.js' }];
  const granted = inputs.map((input) => isGranted('Workflow', subjectOf('Workflow', input), ['Workflow(ours)']));
  expect(granted).toEqual([true, false, false]);
});

const INIT = { type: 'system', subtype: 'init' };
const result = (fields) => ({ type: 'result', subtype: 'success', num_turns: 1, ...fields });
const agents = (...workflow_progress) => ({ type: 'system', subtype: 'task_progress', workflow_progress });
const down = (label, error = 'API Error: 529 Overloaded') => ({ label, state: 'error', error });
const done = (label) => ({ label, state: 'done' });
const OVERFLOW = result({ is_error: true, terminal_reason: 'prompt_too_long', api_error_status: 400 });
const DENIED = [
  { type: 'assistant', message: { content: [{ type: 'tool_use', id: 1, name: 'Bash', input: { command: 'c' } }] } },
  { type: 'system', subtype: 'permission_denied', tool_name: 'Bash', tool_use_id: 1 },
];

test.each([
  ['a step made good', [agents(down('step a'), done('step a (2)')), result()], null, 'answered'],
  ['a later call that failed', [agents(done('step a'), down('step a (2)')), result()], null, 'api_unavailable'],
  ['another step done', [agents(down('step a'), done('step b (2)')), result()], null, 'api_unavailable'],
  ["an agent's error of its own", [agents(down('step a', 'It gave up')), result()], null, 'answered'],
  [
    'a usage limit in new words',
    [{ type: 'rate_limit_event', rate_limit_info: { status: 'rejected' } }, agents(down('a', 'Out')), result()],
    null,
    'api_unavailable',
  ],
  [
    "too many turns after a subagent's outage",
    [{ type: 'assistant', parent_tool_use_id: 1, error: 'server_error' }, result({ subtype: 'error_max_turns' })],
    null,
    'print_mode_limit',
  ],
  ['an overflow', [OVERFLOW], null, 'prompt_too_long'],
  ['an overflow after a denial', [...DENIED, OVERFLOW], null, 'tool_denied'],
  ['a timeout after a denial', DENIED, 'timeout', 'tool_denied'],
  ['a cancel after a denial', DENIED, 'cancel', 'tool_denied'],
  ["the cap after an agent's outage", [agents(down('a')), result()], 'max_cost', 'api_unavailable'],
  ['the cap after an outage', [result({ is_error: true, api_error_status: 529 })], 'max_cost', 'api_unavailable'],
])('the cause of a round with %s', (_what, events, stopped, cause) => {
  const digest = new RoundDigest();
  for (const event of [INIT, ...events]) digest.add(event);
  const conditions = { tools: ['Bash(c:*)'], servers: { given: [], needed: [] } };
  expect(roundOutcome(digest, { exit: 0, stopped, brokenLine: null, stderr: '' }, conditions).cause).toBe(cause);
});

test.each([
  [['tool_denied', 'timeout'], 'exited', 'tool_denied'],
  [['api_refused', 'answered'], 'rounds_exhausted', 'api_refused'],
  [['mcp_server'], 'wait_exceeded', 'mcp_server'],
  [['tool_denied', 'cancelled'], 'budget_spent', 'tool_denied'],
  [['answered', 'cancelled'], 'budget_spent', 'budget_spent'],
  [['answered', 'timeout'], 'exited', 'timeout'],
  [['tool_denied'], 'cancelled', 'cancelled'],
])('a session with the rounds %j that ends as %s has the cause %s', (causes, end, expected) => {
  const rounds = causes.map((cause) => ({
    review: { outcome: cause === 'answered' ? completed('') : unjudged(cause, '') },
  }));
  expect(sessionOutcome({ rounds, ended: { end } }).cause).toBe(expected);
});
