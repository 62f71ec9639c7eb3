import { expect, test } from '@jest/globals';
import { carriesTotals, spendingOf } from '../../../../domain/claude/spending.js';

const meter = (cost_usd, fields) => ({
  totals: { cost_usd, tokens: null },
  carried: true,
  final: cost_usd !== null,
  saved: true,
  ...fields,
});

test.each([
  ['running totals are not added up', [meter(1), meter(3), meter(3)], [1, 2, 0], 3, true],
  ['those of a version that counts per process are', [meter(1), meter(3, { carried: false })], [1, 3], 4, true],
  ['nothing reported is unknown', [meter(null)], [null], null, false],
  ['a stopped round is counted by the next one', [meter(1), meter(null), meter(4)], [1, null, null], 4, true],
  ['a stopped last round leaves a lower bound', [meter(1), meter(null)], [1, null], 1, false],
  ['what a killed process spent is lost', [meter(1), meter(null, { saved: false }), meter(3)], [1, null, 2], 3, false],
  [
    'what it had reported is kept',
    [meter(1), meter(1.5, { saved: false, final: false }), meter(3)],
    [1, null, 2],
    3.5,
    false,
  ],
  ['a total that went down began anew', [meter(5), meter(1)], [5, 1], 6, true],
])('%s', (_title, meters, rounds, total, complete) => {
  const spending = spendingOf(meters);
  expect([spending.rounds.map(({ cost_usd }) => cost_usd), spending.total, spending.complete]).toEqual([
    rounds,
    { cost_usd: total, tokens: null },
    complete,
  ]);
});

test('versions are compared by their numbers', () => {
  expect(['2.1.99', '2.1.276', '2.1.277', '2.1.1000', '10.0.0', null].map(carriesTotals)).toEqual([
    false,
    false,
    true,
    true,
    true,
    true,
  ]);
});
