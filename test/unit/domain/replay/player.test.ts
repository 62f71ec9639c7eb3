import { expect, test } from '@jest/globals';
import { SESSION, SUBAGENT } from '../../../../domain/recording/conversation.js';
import { Player } from '../../../../domain/replay/player.js';

const text = (words) => [{ type: 'text', text: words }];
const prompt = (words) => [{ kind: 'prompt', text: words }];
const result = (words) => [{ kind: 'result', id: 'a', text: words }];
const call = (name, input = {}) => [{ type: 'tool_use', id: 'a', name, input }];
const worker = (role) => ({ agent: 'pi', role, step: 'panel' });

/** Each conversation is given with its turns. */
function playerOf(conversations, isStrict = false) {
  const heard = { differences: [], stops: [] };
  const player = new Player(
    {
      all: conversations.map(([conversation, ...turns]) => ({ ...conversation, turns: turns.length })),
      turn: (conversation, index) => conversations[conversation][index + 1],
    },
    {
      ...{ played() {}, replaced() {} },
      differs: (difference) => heard.differences.push(difference),
      stopped: ({ turn }, why) => heard.stops.push([turn, why]),
    },
    isStrict,
  );
  const ask = (key, conversation, answers, told, calls = []) =>
    player.play(key, conversation, { answers, told, prompt: () => told[0].text, calls: () => calls });
  return { ask, ...heard };
}

const TWO_TURNS = [
  SESSION,
  { told: prompt('Go.'), answer: call('Bash') },
  { told: result('1'), answer: text('Done.') },
];

test('conversations are found by their roles and their prompts, in whatever order they begin', () => {
  const turn = (words) => ({ told: prompt(words), answer: text(`On ${words}`) });
  const { ask, differences } = playerOf([
    [worker('reviewer1'), turn('cart')],
    [worker('reviewer2'), turn('basket')],
    [worker('reviewer2'), turn('pricing')],
  ]);
  const asked = [
    ['reviewer2', 'pricing'],
    ['reviewer2', 'basket'],
    ['reviewer1', 'cart'],
  ];
  expect(asked.map(([role, words]) => ask(words, worker(role), 0, prompt(words)).answer[0].text)).toEqual([
    'On pricing',
    'On basket',
    'On cart',
  ]);
  expect(differences).toEqual([]);
});

test('a request that is sent again gets the same answer, and one past the end gets none', () => {
  const { ask, stops } = playerOf([TWO_TURNS]);
  expect([1, 2].map(() => ask('s', SESSION, 0, prompt('Go.')).answer)).toEqual([call('Bash'), call('Bash')]);
  expect(ask('s', SESSION, 1, result('1')).answer).toEqual(text('Done.'));
  expect([ask('s', SESSION, 2, prompt('And more.')), stops]).toEqual([null, [[3, 'incomplete']]]);
});

test.each([
  ['goes on', false, { answer: text('Done.') }, []],
  ['stops if real models are to take over', true, null, [[2, 'changed']]],
])('after a difference it %s', (_, isStrict, reply, expected) => {
  const { ask, differences, stops } = playerOf([TWO_TURNS], isStrict);
  ask('s', SESSION, 0, prompt('Go.'));
  expect([ask('s', SESSION, 1, result('2')), stops]).toEqual([reply, expected]);
  expect(differences).toMatchObject([{ turn: 2, what: 'the result of Bash differs', diff: '- 1\n+ 2' }]);
});

test('a step agent passes on what its step really gave, and a poll uses up none of its answers', () => {
  const TOOL = 'mcp__concorde__workflow_step';
  const brief = prompt(`Call ${TOOL} with\n{"request":{"key":"survey"}}`);
  const { ask, differences } = playerOf([
    [
      { agent: 'relay', role: 'the agent of step survey', step: 'survey' },
      { told: brief, answer: call(TOOL) },
      { told: result('{"status":"ok"}'), answer: call('StructuredOutput', { status: 'ok' }) },
    ],
  ]);
  const relayOf = (agent, given) => {
    ask(agent, SUBAGENT, 0, brief);
    return ask(agent, SUBAGENT, 1, result(given), [{ name: TOOL, result: given }]).answer[0].input;
  };
  expect([relayOf('first', '{"state":"running"}'), differences]).toEqual([{ state: 'running' }, []]);
  expect(relayOf('second', '{"status":"failed"}')).toEqual({ status: 'failed' });
  expect(differences).toMatchObject([{ step: 'survey', turn: 2 }]);
});

test('a step is called with the retry that its prompt asks for, though the recorded call was a poll', () => {
  const TOOL = 'mcp__concorde__workflow_step';
  const brief = (more) => prompt(`Call ${TOOL} with\n{"request":{"key":"survey"${more}}}`);
  const relay = { agent: 'relay', role: 'the agent of step survey', step: 'survey' };
  const { ask } = playerOf([[relay, { told: brief(''), answer: call(TOOL, { request: { key: 'survey' } }) }]]);
  expect(ask('a', SUBAGENT, 0, brief(',"retry":true')).answer).toEqual(
    call(TOOL, { request: { key: 'survey', retry: true } }),
  );
});
