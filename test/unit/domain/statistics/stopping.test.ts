import { expect, test } from '@jest/globals';
import { countsBoundary, NO_PAIRS, signsBoundary, withPair } from '../../../../domain/statistics/boundaries.js';
import { follow } from '../../../../domain/statistics/stopping.js';
import { seeded } from '../../../support/campaigns.js';
import { slowTest } from '../../../support/chaos.js';
import { rowIn } from '../../../support/doc-tables.js';
import { draw } from '../../../support/simulation.js';

/** By walking every path, with nothing of the product's method. */
function chanceByPaths(boundary, score, most, rate, pairs = NO_PAIRS) {
  if (pairs.count > 0 && Math.abs(boundary.lead(pairs) * boundary.weight(pairs.count)) >= score) return 1;
  if (pairs.count === most) return 0;
  let chance = 0;
  for (const ours of [true, false])
    for (const theirs of [true, false])
      chance +=
        (ours ? rate : 1 - rate) *
        (theirs ? rate : 1 - rate) *
        chanceByPaths(boundary, score, most, rate, withPair(pairs, ours, theirs));
  return chance;
}

test.each([1.5, 2.1, 2.8])('the chance of the score %d is that of all paths, at the worst rate', (score) => {
  const boundary = countsBoundary(6);
  const chances = [0.1, 0.3, 0.417, 0.5, 0.8].map((rate) => chanceByPaths(boundary, score, 6, rate));
  expect(Math.max(...chances)).toBeLessThanOrEqual(boundary.chanceOf(score) + 1e-6);
  expect(Math.max(...chances)).toBeGreaterThan(boundary.chanceOf(score) * 0.97);
});

test.each([1.2, 2, 2.6, 3.3])('the chance that signs reach %d is that of all their sequences', (score) => {
  const reaches = (signs) => {
    let lead = 0;
    return Array.from({ length: 12 }, (_, at) => {
      lead += (signs >> at) & 1 ? 1 : -1;
      return Math.abs(lead) / Math.sqrt(at + 1);
    }).some((reached) => reached >= score);
  };
  const all = Array.from({ length: 4096 }, (_, signs) => signs);
  expect(signsBoundary(12).chanceOf(score)).toBeCloseTo(all.filter(reaches).length / 4096, 9);
});

const RUNS = 4000;

function meanOf(rates) {
  const random = seeded(19);
  let [rounds, found] = [0, 0];
  for (let run = 0; run < RUNS; run += 1) {
    const [baseline, candidate] = rates.map((rate) => Array.from({ length: 30 }, () => draw(random, rate)));
    const [course] = follow([[{ baseline, candidate }]], 30);
    rounds += course.rounds;
    found += Number(course.end === 'settled');
  }
  return { trials: rounds / RUNS, share: found / RUNS };
}

slowTest.each([
  [100, 0, 6, [1, 1]],
  [90, 10, 8, [0.99, 1]],
  [90, 40, 14, [0.96, 1]],
  [100, 70, 30, [0.8, 1]],
  [50, 50, 17, [0, 0.05]],
  [80, 80, 17, [0, 0.05]],
  [100, 100, 17, [0, 0]],
])('arms at %d and %d percent take at most %d trials each, as the docs say', (a, b, most, [least, greatest]) => {
  const { trials, share } = meanOf([a / 100, b / 100]);
  const head = `${a}% and ${b}%`;
  expect(rowIn('campaigns.md', head)).toEqual([head, trials.toFixed(1), `${(share * 100).toFixed(1)}%`]);
  expect(trials).toBeLessThanOrEqual(most);
  expect(share).toBeGreaterThanOrEqual(least);
  expect(share).toBeLessThanOrEqual(greatest);
});

const times = (count, result) => Array(count).fill(result);

test('a round is not looked at before all earlier ones have ended', () => {
  const rounds = (third) => [[{ baseline: times(30, 'passed'), candidate: times(30, 'failed').with(2, third) }]];
  expect(follow(rounds('open'), 30)).toMatchObject([{ rounds: 2, end: null }]);
  expect(follow(rounds('failed'), 30)).toMatchObject([{ rounds: 5, end: 'settled' }]);
  expect(follow(rounds('unjudged'), 30)).toMatchObject([{ rounds: 6, end: 'settled' }]);
});

test('a regression in one test ends a comparison, while an improvement waits for the other tests', () => {
  const steady = { baseline: times(30, 'passed'), candidate: times(30, 'passed') };
  const [worse] = follow([[steady, { ...steady, candidate: times(30, 'failed') }]], 30);
  const [better] = follow([[steady, { ...steady, baseline: times(30, 'failed') }]], 30);
  expect([worse.end, better.end]).toEqual(['settled', 'settled']);
  expect(worse.rounds).toBeLessThan(better.rounds);
});

test('a thousand repeats are followed too', () => {
  const [course] = follow([[{ baseline: times(1000, 'passed'), candidate: times(1000, 'failed') }]], 1000);
  expect(course.end).toBe('settled');
  expect(course.rounds).toBeLessThan(15);
});
