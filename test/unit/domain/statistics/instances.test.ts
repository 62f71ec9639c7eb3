import { expect, test } from '@jest/globals';
import { compareAll } from '../../../../domain/campaign/comparison.js';
import { intervalOverInstances, pairedTest } from '../../../../domain/statistics/instances.js';
import { sum, wilson } from '../../../../domain/statistics/statistics.js';
import { seeded } from '../../../support/campaigns.js';

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const copies = (length, value) => Array(length).fill(value);

// A row is one instance: how many of the repeats the baseline resolved, and how many the candidate did.
const strataOf = (rows, judged) =>
  rows.map(([old, now]) => ({ baseline: { passed: old, judged }, candidate: { passed: now, judged } }));
const cellsOf = (rows, repeats, at, dataset = 'lite') =>
  rows.map((row, index) => ({ test: `${dataset}: ${index}`, dataset, passed: row[at], failed: repeats - row[at] }));
const compareCells = (old, now) =>
  compareAll([{ baseline: { name: 'old', cells: old }, candidate: { name: 'new', cells: now } }])[0];
const compare = (rows, repeats = 1) => compareCells(cellsOf(rows, repeats, 0), cellsOf(rows, repeats, 1));

const passesOf = (random, rate, repeats) => sum(times(repeats, () => Number(random() < rate)));

test("with one trial an instance, the interval is Wilson's and the test is McNemar's", () => {
  const instances = times(20, (index) => ({ passed: Number(index < 7), judged: 1 }));
  expect(intervalOverInstances(instances)).toEqual(
    wilson({ passed: 7, judged: 20 }).map((end) => expect.closeTo(end, 9)),
  );
  // Twice the chance of at most 2 heads in 12 throws.
  const rows = [...copies(10, [0, 1]), ...copies(2, [1, 0]), ...copies(30, [1, 1])];
  expect(compare(rows)).toMatchObject({
    verdict: 'better',
    p: expect.closeTo((2 * (1 + 12 + 66)) / 4096, 9),
    instances: { paired: 42, better: 10, worse: 2, needed: null },
  });
});

test('the test agrees with trying every choice of signs', () => {
  const random = seeded(11);
  for (let round = 0; round < 50; round += 1) {
    const rows = times(8, () => [passesOf(random, 0.4, 3), passesOf(random, 0.6, 3)]);
    const gains = rows.map(([old, now]) => now - old);
    const totals = times(256, (signs) => sum(gains.map((gain, index) => ((signs >> index) & 1 ? gain : -gain))));
    const asExtreme = totals.filter((total) => Math.abs(total) >= Math.abs(sum(gains)));
    expect(pairedTest(strataOf(rows, 3)).p).toBeCloseTo(asExtreme.length / 256, 9);
  }
});

test('repeats that only say the same again narrow no interval and settle nothing', () => {
  const instancesOf = (judged) => times(20, (index) => ({ passed: index < 7 ? judged : 0, judged }));
  expect(intervalOverInstances(instancesOf(10))).toEqual(
    intervalOverInstances(instancesOf(1)).map((end) => expect.closeTo(end, 9)),
  );
  expect(compare([...copies(3, [0, 10]), ...copies(17, [0, 0])], 10)).toMatchObject({
    verdict: 'too_few_trials',
    repeats_needed: null,
    detail: expect.stringMatching(/About \d+ instances would probably settle it\. Add instances rather than repeats/),
  });
});

test.each([
  ['that are nearly always or never resolved', 0.3, (random) => (random() < 0.3 ? 0.965 : 0.015)],
  ['of every difficulty', 0.5, (random) => random()],
  ['that are all alike', 0.2, () => 0.2],
])('over instances %s, the interval covers the true rate', (_, truth, draw) => {
  const random = seeded(5);
  const intervals = times(1000, () =>
    intervalOverInstances(times(20, () => ({ passed: passesOf(random, draw(random), 5), judged: 5 }))),
  );
  expect(intervals.filter(([low, high]) => low <= truth && truth <= high).length).toBeGreaterThan(935);
});

test('arms that are equal overall, but good at different instances, seldom differ', () => {
  const random = seeded(3);
  const row = () => times(2, () => passesOf(random, random() < 0.4 ? 0.95 : 0.05, 5));
  const ps = times(1000, () => pairedTest(strataOf(times(20, row), 5)).p);
  expect(ps.filter((p) => p <= 0.05).length).toBeLessThanOrEqual(50);
});

test('the advised number of instances shows the difference about four times in five', () => {
  const rows = [...copies(4, [0, 1]), [1, 0], ...copies(15, [0, 0])];
  const { needed } = compare(rows).instances;
  const random = seeded(7);
  const ps = times(
    400,
    () =>
      pairedTest(
        strataOf(
          times(needed, () => rows[Math.floor(random() * 20)]),
          1,
        ),
      ).p,
  );
  const power = ps.filter((p) => p <= 0.05).length / 400;
  expect(power).toBeGreaterThan(0.75);
  expect(power).toBeLessThan(0.9);
});

test('repeats are offered where the noise lies within the instances', () => {
  const random = seeded(9);
  const rows = times(20, () => [passesOf(random, 0.4, 2), passesOf(random, 0.55, 2)]);
  expect(compare(rows, 2)).toMatchObject({
    repeats_needed: expect.any(Number),
    detail: expect.stringMatching(/So would about \d+ repeats/),
  });
});

test('an unjudged instance is not paired, and a flagged one counts as unresolved', () => {
  const [old, now] = [0, 1].map((at) => cellsOf(copies(3, [1, 1]), 1, at));
  Object.assign(now[0], { passed: 0 });
  Object.assign(now[1], { passed: 0, flagged: 1 });
  expect(compareCells(old, now).instances).toMatchObject({ paired: 2, better: 0, worse: 1 });
});

test('beside other tests a dataset is one of them, and several datasets are paired together', () => {
  const rows = copies(2, [0, 10]);
  const withSession = (at) => [...cellsOf(rows, 10, at), { test: 'session', passed: 5, failed: 5 }];
  expect(compareCells(withSession(0), withSession(1)).tests).toMatchObject([
    { test: 'lite', p: 0.5, instances: { paired: 2 } },
    { test: 'session', p: 1 },
  ]);
  // The third is the only instance that the second dataset adds.
  const both = (at) => [...cellsOf(rows, 10, at), ...cellsOf(copies(3, [0, 10]), 10, at, 'verified')];
  expect(compareCells(both(0), both(1))).toMatchObject({ p: 0.25, tests: [{ test: 'lite' }, { test: 'verified' }] });
});
