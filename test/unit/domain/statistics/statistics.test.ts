import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { cellsOf } from '../../../../domain/campaign/cells.js';
import { belowRate, compareAll, isRegression } from '../../../../domain/campaign/comparison.js';
import { exactTest, holm, passAllK, passAtK, wilson } from '../../../../domain/statistics/statistics.js';

// A row is one test: the baseline's passed and judged, then the candidate's.
const sideOf = (name, rows, at) => ({
  name,
  cells: rows.map((row, index) => ({ test: `t${index}`, passed: row[at], failed: row[at + 1] - row[at] })),
});
const pairOf = (rows) => ({ baseline: sideOf('old', rows, 0), candidate: sideOf('new', rows, 2) });
const compare = (...rows) => compareAll([pairOf(rows)])[0];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe('published values', () => {
  // Newcombe 1998, Statistics in Medicine 17:857, method 3.
  test.each([
    [81, 263, 0.2553, 0.3662],
    [15, 148, 0.0624, 0.1605],
    [0, 20, 0, 0.1611],
    [1, 29, 0.0061, 0.1718],
  ])("Wilson's interval for %i of %i", (passed, judged, low, high) => {
    expect(wilson({ passed, judged })).toEqual([expect.closeTo(low, 4), expect.closeTo(high, 4)]);
  });

  // Fisher 1935, The Design of Experiments: of 70 choices, 1 has four cups right and 16 have three. Both tails count.
  test('the tea tasting', () => {
    expect(compare([0, 4, 4, 4]).p).toBeCloseTo(2 / 70, 9);
    expect(compare([1, 4, 3, 4]).p).toBeCloseTo(34 / 70, 9);
  });

  // The example in R's manual for mantelhaen.test, with exact = TRUE.
  test('penicillin in rabbits, stratified by dose', () => {
    const { p } = compare([0, 5, 0, 6], [0, 6, 3, 6], [2, 6, 6, 6], [6, 6, 5, 6], [5, 5, 2, 2]);
    expect(p).toBeCloseTo(0.03994, 5);
  });

  // Chen et al. 2021, Evaluating Large Language Models Trained on Code: 1 - C(n - c, k) / C(n, k), which is unbiased.
  test('pass@k and pass^k average to the true chances', () => {
    const choose = (n, k) => (k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);
    const [judged, rate] = [12, 0.3];
    const chanceOf = (passed) => choose(judged, passed) * rate ** passed * (1 - rate) ** (judged - passed);
    const mean = (estimate, k) =>
      times(judged + 1, (passed) => chanceOf(passed) * estimate({ passed, judged }, k)).reduce((a, b) => a + b);
    expect(passAtK({ passed: 3, judged: 10 }, 5)).toBeCloseTo(1 - 21 / 252, 12);
    for (const k of [1, 2, 3, 5, 10]) {
      expect(mean(passAtK, k)).toBeCloseTo(1 - (1 - rate) ** k, 12);
      expect(mean(passAllK, k)).toBeCloseTo(rate ** k, 12);
    }
  });

  // Holm 1979, Scandinavian Journal of Statistics 6:65, on the usual textbook example.
  test("Holm's correction", () => {
    expect(holm([0.01, 0.04, 0.03, 0.005])).toEqual([0.03, 0.06, 0.06, 0.02]);
    expect(holm([0.7, 0.6])).toEqual([1, 1]);
  });
});

// From SciPy 1.18.1: binomtest().proportion_ci(method='wilson'), hypergeom.sf and .pmf, and fisher_exact. The
// stratified p-values add up products of hypergeom.pmf over every combination of the strata's outcomes.
describe('agrees with SciPy to 8 digits, up to 5,000 trials an arm', () => {
  const table = JSON.parse(readFileSync(new URL('../../../fixtures/scipy-table.json', import.meta.url), 'utf8'));
  const expectSame = (actual, expected) => expect(Math.abs(actual - expected)).toBeLessThanOrEqual(expected * 1e-8);

  test.each(table.wilson)('the interval for %i of %i', (passed, judged, low, high) => {
    const interval = wilson({ passed, judged });
    expectSame(interval[0], low);
    expectSame(interval[1], high);
  });

  test.each(table.passK)('%i of %i at k = %i', (passed, judged, k, any, all) => {
    expectSame(passAtK({ passed, judged }, k), any);
    expectSame(passAllK({ passed, judged }, k), all);
  });

  test.each(table.fisher)('%i of %i against %i of %i', (a, n, b, m, p) => expectSame(compare([a, n, b, m]).p, p));

  test.each(table.stratified)('several tests with p = %f', (p, ...rows) => expectSame(compare(...rows).p, p));
});

describe('cells', () => {
  const attempt = (trial, number, status, costUsd, seconds, arm = 'a') => ({
    ...{ test: 't', arm, trial, attempt: number, status, costUsd },
    ...{ startedAt: 5000, endedAt: 5000 + seconds * 1000 },
  });
  const pairs = ['a', 'b'].map((arm) => ({ test: 't', arm }));
  const attempts = [
    attempt(1, 2, 'passed', 2, 10),
    attempt(1, 1, 'unjudged', 1, 99),
    attempt(3, 1, 'failed', 4, 20),
    attempt(5, 1, 'passed', null, 60),
    attempt(7, 1, 'unjudged', 0.5, 99),
    attempt(7, 2, 'unjudged', null, 99),
    attempt(2, 1, 'passed', 100, 99, 'not listed'),
  ];

  test('a trial counts by its last attempt, and every attempt costs', () => {
    const [cell] = cellsOf(pairs, 6, attempts);
    expect(cell).toEqual({
      ...{ test: 't', arm: 'a', passed: 2, failed: 1, unjudged: 1, pending: 2, retried: 2, rate: 2 / 3 },
      interval: wilson({ passed: 2, judged: 3 }),
      pass_at_k: { 1: 2 / 3, 2: 1, 3: 1 },
      pass_all_k: { 1: 2 / 3, 2: 1 / 3, 3: 0 },
      ...{ cost_usd: 7.5, mean_cost_usd: 3, mean_seconds: 30 },
      ...{
        workers_cost_usd: null,
        mean_workers_cost_usd: null,
        total_cost_usd: 7.5,
        mean_total_cost_usd: 3,
        unpriced_tokens: 0,
      },
    });
    expect(cellsOf(pairs, 6, attempts.toReversed())[0]).toEqual(cell);
  });

  test('one without a judged trial has no figures, and is below any rate above 0', () => {
    const cells = cellsOf(pairs, 6, attempts);
    expect(cells[1]).toMatchObject({ pending: 6, rate: null, interval: null, cost_usd: null, mean_seconds: null });
    expect([cells[1].pass_at_k, cells[1].pass_all_k]).toEqual([{}, {}]);
    const below = (rate) => belowRate(cells, rate).map(({ arm }) => arm);
    expect([0, 0.01, 2 / 3, 0.7].map(below)).toEqual([[], ['b'], ['b'], ['a', 'b']]);
  });
});

describe('comparisons', () => {
  test('say which side is worse, with the counts', () => {
    const worse = compare([9, 10, 1, 10]);
    expect(worse).toMatchObject({ verdict: 'worse', adjusted_p: worse.p, repeats_needed: null, tests: [] });
    expect(worse.detail).toBe('new is worse than old: 1 of 10 passed, against 9 of 10.');
    const better = compare([1, 10, 9, 10]);
    expect([better.verdict, isRegression(better), isRegression(worse)]).toEqual(['better', false, true]);
  });

  test('a test that got worse is a regression even if another makes up for it', () => {
    const comparison = compare([10, 10, 0, 10], [0, 10, 10, 10]);
    expect([comparison.verdict, isRegression(comparison)]).toEqual(['too_few_trials', true]);
    expect(comparison.detail).toContain('opposite directions: new is worse in t0, but better in t1');
  });

  test('an uneven mix of tests does not reverse the verdict', () => {
    const { verdict, detail } = compare([20, 20, 140, 200], [60, 200, 0, 20]);
    expect(verdict).toBe('worse');
    expect(detail).toContain('140 of 220 passed, against 80 of 220 (these totals mislead');
  });

  test('only tests that both sides have count', () => {
    const { baseline, candidate } = pairOf([
      [5, 5, 4, 5],
      [9, 9, 0, 9],
    ]);
    const against = (cells) => compareAll([{ baseline, candidate: { ...candidate, cells } }])[0];
    expect(against(candidate.cells.slice(0, 1))).toEqual(compare([5, 5, 4, 5]));
    expect(against([])).toMatchObject({ p: 1, repeats_needed: null, detail: 'new and old have no test in common.' });
  });

  test('all p-values of a call are corrected together', () => {
    const narrow = pairOf([[4, 4, 0, 4]]);
    const [alone] = compareAll([narrow]);
    const [among] = compareAll([narrow, pairOf(times(2, () => [2, 4, 2, 4]))]);
    expect([alone.verdict, among.verdict]).toEqual(['worse', 'too_few_trials']);
    expect(among.adjusted_p).toBeCloseTo(4 * alone.p, 9);
  });

  test.each([[[5, 5, 5, 5]], [[0, 5, 0, 5]]])('for %j a difference is assumed, and that is said', (row) => {
    const { p, repeats_needed, detail } = compare(row);
    expect(p).toBe(1);
    expect(repeats_needed).toBeGreaterThan(50);
    expect(detail).toMatch(
      new RegExp(`No overall difference was seen, and about ${repeats_needed} repeats .* of 10 points\\.$`),
    );
  });

  test.each([[[0, 0, 0, 0]], [[3, 5, 0, 0]]])('for %j no repeats are advised, since a side was never judged', (row) => {
    expect(compare(row)).toMatchObject({
      p: 1,
      repeats_needed: null,
      detail: 'new cannot be compared with old: no test was judged on both sides.',
    });
  });

  test('the repeats needed are always more than there are', () => {
    expect(compare([2500, 5000, 2500, 5000]).repeats_needed).toBe(5001);
    expect(compare([100, 100, 0, 0], [3, 3, 0, 3]).repeats_needed).toBe(101);
  });

  test('10,000 trials of 100 tests are compared', () => {
    const { verdict, tests } = compare(...times(100, (index) => [25, 50, 20 + (index % 5), 50]));
    expect([verdict, tests.length]).toEqual(['worse', 100]);
  });

  test('a p too small for a float keeps its direction', () => {
    const stratum = { baseline: { passed: 5000, judged: 5000 }, candidate: { passed: 0, judged: 5000 } };
    expect(exactTest([stratum])).toEqual({ p: 0, excess: -2500 });
  });
});

describe('simulated campaigns', () => {
  function dice(seed) {
    let state = seed;
    // The Lehmer generator of Park and Miller, whose products stay exact in a double.
    const random = () => {
      state = (state * 48_271) % 2_147_483_647;
      return state / 2_147_483_647;
    };
    const passes = (trials, rate) => times(trials, random).filter((value) => value < rate).length;
    return { passes, pick: (choices) => choices[Math.floor(random() * choices.length)] };
  }
  const shareOf = (runs, happens) => times(runs, happens).filter(Boolean).length / runs;

  test('with equal arms, at most 5% of 2,000 claim any difference', () => {
    const { passes, pick } = dice(20_261);
    const share = shareOf(2000, () => {
      const rates = times(pick([1, 1, 2, 3, 5, 12]), () => pick([0.05, 0.3, 0.5, 0.7, 0.9, 0.98]));
      const [repeats, judgedShare] = [pick([3, 5, 10, 20, 50, 100]), pick([1, 1, 0.8])];
      const [baseline, ...candidates] = times(pick([2, 2, 3, 4]), (arm) => ({
        name: `arm${arm}`,
        cells: rates.map((rate, index) => {
          const judged = passes(repeats, judgedShare);
          const passed = passes(judged, rate);
          return { test: `t${index}`, passed, failed: judged - passed };
        }),
      }));
      return compareAll(candidates.map((candidate) => ({ baseline, candidate })))
        .flatMap((comparison) => [comparison, ...comparison.tests])
        .some(({ verdict }) => verdict !== 'too_few_trials');
    });
    expect(share).toBeLessThanOrEqual(0.05);
    expect(share).toBeGreaterThan(0);
  });

  test('a clearly worse arm is found', () => {
    const { passes } = dice(20_262);
    const campaign = () => compare(...times(3, () => [passes(10, 0.9), 10, passes(10, 0.4), 10]));
    expect(shareOf(300, () => campaign().verdict === 'worse')).toBeGreaterThan(0.9);
  });

  test.each([
    [[[4, 5, 2, 5]]],
    [[[10, 10, 8, 10]]],
    [[[6, 10, 4, 10]]],
    [times(3, (index) => [5 - index, 5, 4 - index, 5])],
    [times(8, (index) => [3, 4, 2 + (index % 2), 4])],
  ])('the repeats asked for after %j settle it about four times in five', (rows) => {
    const { passes } = dice(20_263);
    const repeats = compare(...rows).repeats_needed;
    const again = ([a, n, b, m]) => [passes(repeats, a / n), repeats, passes(repeats, b / m), repeats];
    const power = shareOf(300, () => compare(...rows.map(again)).verdict === 'worse');
    expect(power).toBeGreaterThan(0.73);
    expect(power).toBeLessThan(0.93);
  });
});
