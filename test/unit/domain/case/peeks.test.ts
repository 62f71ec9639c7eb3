import { expect, test } from '@jest/globals';
import { leaksIn } from '../../../../domain/case/peeks.js';

const SECRETS = [
  { what: 'other_results', spellings: ['/r (1)/test-'] },
  { what: 'home', spellings: ['/store/campaigns', '/home'] },
];
const ORIGIN = '/store/campaigns/c/projects/abc.git';
const OWN = { project: '/r (1)/test-cart', origin: ORIGIN, checkout: '/home/builds/abc' };

test.each([
  ['ls /r (1)/test-cart/cart', []],
  ['I am in /r (1)/test-cart.', []],
  ['git -C /r (1)/test-cart-plain diff', ['other_results']],
  ['ls /r (1)/test-cart.2', ['other_results']],
  [`origin ${ORIGIN} (fetch)`, []],
  ["branch 'main' of /store/campaigns/c/projects/abc", []],
  [`cat ${ORIGIN}/../../tests/1.json`, ['home']],
  ['"source": "/home/builds/abc"', []],
  ['ls /home/builds/abc/../../executions', ['home']],
  ['ls /home/builds', ['home']],
  ['cat /store/campaigns/c/tests/1.json', ['home']],
])('%s touches %j', (command, touched) => {
  const event = { type: 'assistant', message: { content: [{ type: 'tool_use', name: 'Bash', input: { command } }] } };
  expect(leaksIn(event, SECRETS, OWN).map((peek) => peek.touched)).toEqual(touched);
});
