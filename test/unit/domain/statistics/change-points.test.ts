import { expect, test } from '@jest/globals';
import { changePoints } from '../../../../domain/statistics/change-points.js';
import { seeded } from '../../../support/campaigns.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const samplesOf = (passes, judged) => passes.map((passed) => new Map([['test', { passed, judged }]]));
const draw = (random, rate, judged) => ({ passed: times(judged, random).filter((one) => one < rate).length, judged });
const nights = (random, rates, repeats) => rates.map((rate) => new Map([['test', draw(random, rate, repeats)]]));
const dropsIn = (samples, level) => changePoints(samples, level).filter(({ isDrop }) => isDrop);
const shareOf = (runs, happens) => times(runs, happens).filter(Boolean).length / runs;

test("two samples get the p of Fisher's test", () => {
  expect(changePoints(samplesOf([4, 0], 4), 0.05)).toEqual([
    { at: 1, earliest: 1, latest: 1, isDrop: true, p: expect.closeTo(2 / 70, 9) },
  ]);
  expect(changePoints(samplesOf([3, 0], 3), 0.05)).toEqual([]);
});

test('the p allows for every place: of the 495 orders of 8 passes in 12 trials, 2 are as extreme', () => {
  expect(changePoints(samplesOf([4, 4, 0], 4), 0.05)).toMatchObject([{ at: 2, p: expect.closeTo(2 / 495, 9) }]);
});

test('a dip is a drop and a rise', () => {
  expect(changePoints(samplesOf([9, 10, 9, 1, 0, 1, 10, 9, 10], 10), 0.05)).toMatchObject([
    { at: 3, earliest: 3, latest: 3, isDrop: true },
    { at: 6, earliest: 6, latest: 6, isDrop: false },
  ]);
});

test('a change to harder instances is no drop', () => {
  const sample = (kind, passed) => new Map(times(20, (index) => [`${kind}${index}`, { passed, judged: 1 }]));
  const both = new Map([...sample('easy', 1), ...sample('hard', 0)]);
  expect(changePoints([both, both, sample('hard', 0), sample('hard', 0)], 0.05)).toEqual([]);
});

test.each([
  [1, 2, 30, 0.5],
  [1, 30, 3, 0.8],
  [1, 100, 1, 0.5],
  [5, 30, 3, 0.9],
  [10, 15, 10, 0.6],
])(
  'of trends with %i tests, %i campaigns and %i repeats at a rate of %d, at most 5% claim a drop',
  (tests, length, repeats, rate) => {
    const random = seeded(20_260_105);
    const hasDrop = () => dropsIn(nights(random, Array(length).fill(rate), repeats), 0.05 / tests).length > 0;
    const share = shareOf(300, () => times(tests, hasDrop).includes(true));
    expect(share).toBeLessThanOrEqual(0.05);
  },
);

test('of datasets whose instances keep their rates, at most 5% claim a drop', () => {
  const random = seeded(20_260_106);
  const share = shareOf(200, () => {
    const rates = times(20, random);
    const night = () => new Map(rates.map((rate, index) => [`i${index}`, draw(random, rate, 2)]));
    return dropsIn(times(10, night), 0.05).length > 0;
  });
  expect(share).toBeLessThanOrEqual(0.05);
});

test('3 repeats a night find a lasting drop from 90% to 40% among 5 tests, and bracket its night', () => {
  const random = seeded(20_260_107);
  const rates = times(30, (night) => (night < 20 ? 0.9 : 0.4));
  const found = times(300, () => dropsIn(nights(random, rates, 3), 0.05 / 5)).filter(({ length }) => length > 0);
  const bracketed = found.filter((drops) => drops.some(({ earliest, latest }) => earliest <= 20 && 20 <= latest));
  expect(found.length / 300).toBeGreaterThan(0.85);
  expect(bracketed.length / found.length).toBeGreaterThan(0.93);
});
