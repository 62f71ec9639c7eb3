import { expect, test } from '@jest/globals';
import { cellsOfPlan } from '../../../../domain/campaign/cells.js';
import { compareAll } from '../../../../domain/campaign/comparison.js';
import { hasWork } from '../../../../domain/campaign/ledger.js';
import { rebuiltLedger } from '../../../../domain/campaign/rebuild.js';
import { lessSaved } from '../../../../domain/campaign/stop-early.js';
import { sidesOf } from '../../../../features/campaign/summary.js';
import { seeded } from '../../../support/campaigns.js';
import { slowTest } from '../../../support/chaos.js';
import { draw, outlineOf, simulate } from '../../../support/simulation.js';

function play(fields, resultOf) {
  const { outline, ledger, attempts } = simulate(outlineOf({ stopEarly: true, repeats: 30, ...fields }), resultOf);
  const inOrder = attempts.toSorted((a, b) => a.trial - b.trial || a.attempt - b.attempt);
  const { cells, saving } = lessSaved(outline, ledger, cellsOfPlan(outline, inOrder));
  const [baseline, ...others] = outline.arms.map(({ name }) => sidesOf(outline, ledger, cells, inOrder)(name));
  const comparisons = compareAll(others.map((candidate) => ({ baseline, candidate })));
  return { outline, ledger, attempts: inOrder, cells, saving, comparisons };
}

const onlyFails = (broken) => (_test, arm) => (arm === broken ? 'failed' : 'passed');

test('a clear regression stops after five rounds, and says what that saved', () => {
  const { comparisons, saving, cells } = play({}, onlyFails(1));
  expect(comparisons).toMatchObject([{ verdict: 'worse', stop_early: { rounds: 5, most_rounds: 30, end: 'settled' } }]);
  expect(comparisons[0].detail).toBe(
    '1 is worse than 0: 0 of 5 passed, against 5 of 5. It was settled after 5 of 30 rounds, and counts only those.',
  );
  expect(saving).toEqual({ saved_trials: 50, planned_trials: 60, saved_usd: 50 });
  expect(cells.map(({ pending }) => pending)).toEqual([0, 0]);
});

test('an arm whose comparison is over gets no more trials, while the others go on', () => {
  const { cells, comparisons } = play({ arms: 3 }, onlyFails(1));
  expect(comparisons.map(({ stop_early }) => stop_early.end)).toEqual(['settled', 'futile']);
  const [worse, equal] = comparisons.map(({ stop_early }) => stop_early.rounds);
  expect(worse).toBeLessThan(equal);
  expect(cells.map(({ passed, failed }) => passed + failed)).toEqual([equal, worse, equal]);
});

test('the verdict does not depend on how many trials run at once, or on which are slow', () => {
  const random = seeded(7);
  for (let run = 0; run < 10; run += 1) {
    const results = Array.from({ length: 180 }, (_, at) =>
      random() < 0.1 ? 'unjudged' : draw(random, at % 3 ? 0.5 : 0.85),
    );
    const statusOf = (test, arm, repeat) => results[(repeat - 1) * 6 + test * 3 + arm];
    const slowFailures = (...place) => ({
      status: statusOf(...place),
      takes: statusOf(...place) === 'failed' ? 20 : random(),
    });
    const fields = { tests: 2, arms: 3 };
    expect(play({ ...fields, concurrency: 9 }, slowFailures).comparisons).toEqual(play(fields, statusOf).comparisons);
  }
});

test('a ledger that is made anew needs none of the saved trials', () => {
  const { outline, attempts } = play({ concurrency: 3 }, onlyFails(1));
  const ledger = rebuiltLedger(outline, attempts, 'id', 0);
  expect([hasWork(ledger, outline), ledger.halt, ledger.saved.length]).toEqual([false, null, 60 - attempts.length]);
});

slowTest.each([
  [1, 2, [0.5]],
  [3, 3, [0.2, 0.5, 0.9]],
])(
  'with %d test(s) and %d equal arms, slow failures and unjudged trials, at most 5 in 100 claim a difference',
  (tests, arms, rates) => {
    const random = seeded(11);
    const resultOf = (test, arm) => {
      const status = random() < 0.1 ? 'unjudged' : draw(random, rates[test]);
      // Only one arm's failures are slow, so a rule that took trials as they end would find it better.
      return { status, takes: status === 'failed' && arm === 1 ? 10 : random() };
    };
    const claims = Array.from({ length: 400 }, () =>
      play({ tests, arms, repeats: 20, concurrency: 8 }, resultOf),
    ).filter(({ comparisons }) =>
      comparisons.flatMap((one) => [one, ...one.tests]).some(({ verdict }) => verdict !== 'too_few_trials'),
    );
    expect(claims.length).toBeLessThanOrEqual(20);
  },
);
