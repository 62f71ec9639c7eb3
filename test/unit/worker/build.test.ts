import { expect, test } from '@jest/globals';
import { isNewer } from '../../../worker/build.js';

const build = (version, committedAt, builtAt) => ({ rank: { version, committedAt, builtAt } });

test.each([
  ['a later version, from an earlier commit', build('0.10.0', 1, 1), build('0.9.0', 2, 2)],
  ['a later commit, built earlier', build('0.1.0', 2, 1), build('0.1.0', 1, 2)],
  ['the same commit, built later', build('0.1.0', 1, 2), build('0.1.0', 1, 1)],
  ['one from outside Git, built later', build('0.1.0', null, 2), build('0.1.0', 5, 1)],
  ['any build, beside one of the first', build('0.1.0', 1, 1), { at: Date.now() }],
])('%s is the newer', (_, newer, older) => {
  expect([isNewer(newer, older), isNewer(older, newer)]).toEqual([true, false]);
});
