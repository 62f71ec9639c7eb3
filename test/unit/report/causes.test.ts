// What the report says of causes, before anything is drawn.
import { expect, test } from '@jest/globals';
import { cellsOf } from '../../../domain/campaign/cells.js';
import { compareAll } from '../../../domain/campaign/comparison.js';
import { causeGroupsOf } from '../../../domain/campaign/root-causes.js';
import { findingsOf } from '../../../report/findings.js';
import { reportOf } from '../../../report/model.js';
import { addressOf, hashOf } from '../../../report/shared/address.js';
import { stepRows } from '../../../report/step-figures.js';
import { attemptOf, campaignOf, HOSTILE, START, workerOf } from '../../support/report-inputs.js';

const failing = (code, detail, step = null, status = 'failed') => ({
  status,
  cause: step ?? code,
  rootCause: { code, detail, step, worker: null, evidence: [] },
});

/** Five trials of each row, with the real statistics. */
function findings(rows) {
  const attempts = rows
    .flatMap(([test, arm, fields]) => Array(5).fill({ test, arm, ...fields }))
    .map((fields, at) => attemptOf({ ...fields, trial: at + 1 }));
  const cells = cellsOf(
    rows.map(([test, arm]) => ({ test, arm })),
    5,
    attempts,
  );
  const [baseline, candidate] = ['main', 'next'].map((name) => ({
    name,
    cells: cells.filter(({ arm }) => arm === name),
  }));
  const comparisons = compareAll([{ baseline, candidate }]);
  return { comparisons, found: findingsOf(reportOf(campaignOf(attempts, { cells, comparisons }))) };
}

const [BAD, REFUSED] = [failing('judge', 'No.'), failing('authentication', 'The key is wrong.', null, 'unjudged')];

test('a test that falls is the red headline, with its p-value, although another rises as much', () => {
  const { found } = findings([
    ['cart', 'main'],
    ['cart', 'next', BAD],
    ['basket', 'main', BAD],
    ['basket', 'next'],
  ]);
  expect(found).toEqual([
    {
      tone: 'worse',
      headline: 'next is worse than main in cart (p = 0.024)',
      detail: 'cart: 0 of 5 passed, against 5 of 5.',
    },
    {
      tone: 'better',
      headline: 'next is better than main in basket (p = 0.024)',
      detail: 'basket: 5 of 5 passed, against 0 of 5.',
    },
  ]);
});

test.each([
  [REFUSED, 'No trial has been judged', '10 trials'],
  [{}, 'next cannot be compared with main', '5 trials'],
])('where nothing can be compared, it says why, and advises no repeats: %#', (main, headline, trials) => {
  const { found, comparisons } = findings([
    ['cart', 'main', main],
    ['cart', 'next', REFUSED],
  ]);
  expect(found).toEqual([
    { tone: 'unjudged', headline, detail: `${trials} unjudged for authentication: The key is wrong.` },
  ]);
  expect(comparisons).toMatchObject([{ repeats_needed: null, detail: expect.not.stringContaining('repeats') }]);
});

test('two errors in one step are two groups, and one error with other ids and paths is one', () => {
  const missing = (trial, run) =>
    failing(
      'os_error',
      `No file /root/campaign-20260105-220000-0a1b2c/test-${trial}.1/${run} after 3.${trial} s`,
      'scaffold',
    );
  const results = [
    failing('unexpected_error', "KeyError: 'name'", 'scaffold'),
    failing('unexpected_error', "KeyError: 'uses'", 'scaffold'),
    missing(3, 'r-20260105T220001-scaffold-9f8e7d'),
    missing(14, 'r-20260105T230001-scaffold-111111'),
    REFUSED,
    REFUSED,
    REFUSED,
    {},
  ].map((fields, at) => attemptOf({ ...fields, trial: at + 1 }));
  expect(causeGroupsOf(results).map((group) => group.results.map(({ trial }) => trial))).toEqual([
    [3, 4],
    [1],
    [2],
    [5, 6, 7],
  ]);
});

test('arms are compared step by step, by the last time that a trial took each', () => {
  const run = (id, step, at, isGood) => ({
    kind: 'run',
    id,
    step,
    label: step,
    from: START + at,
    to: START + at + 2000,
    isGood,
  });
  const main = attemptOf({
    timeline: [run('a', 'survey', 0, false), run('b', 'survey', 3000, true), run('c', 'scaffold', 6000, true)],
    workers: [workerOf({ run: 'a' }), workerOf({ run: 'b' })],
  });
  const next = attemptOf({ trial: 2, arm: 'next', timeline: [run('d', 'survey', 0, false)] });
  expect(stepRows([next, main], ['main', 'next'])).toEqual([
    {
      step: 'survey',
      arms: [
        { reached: 1, good: 1, seconds: 4, costUsd: 1.5, badTrial: null },
        { reached: 1, good: 0, seconds: 2, costUsd: null, badTrial: 2 },
      ],
    },
    { step: 'scaffold', arms: [expect.objectContaining({ good: 1 }), null] },
  ]);
});

test('an address holds any text', () => {
  const address = { trial: '7', at: '1.2.30', q: HOSTILE.toWellFormed(), test: 'a&b=c #d+e' };
  expect(addressOf(new URL(hashOf(address), 'file:///report.html').hash)).toEqual(address);
  expect(addressOf('#trial-7')).toEqual({ trial: '7' });
});
