import { expect, test } from '@jest/globals';
import { compareAll, isRegression } from '../../../../domain/campaign/comparison.js';
import { powerOf } from '../../../../domain/forecast/power.js';
import { canDiffer } from '../../../../domain/statistics/smallest-difference.js';
import { seeded } from '../../../support/campaigns.js';
import { armOf, commitOf, planOf } from '../../../support/stored-campaigns.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const plan = (tests, arms, repeats, dataset) =>
  planOf({
    tests: times(tests, (index) => ({ name: `${dataset ?? ''}t${index}`, type: 'case', dataset })),
    arms: times(arms, (index) => armOf(`a${index}`, commitOf(index))),
    repeats,
  });

/** The real comparison of the second arm. `passesOf` takes the places of an arm and a test. */
function compared({ tests, arms, repeats }, passesOf) {
  const [baseline, ...others] = arms.map(({ name }, arm) => ({
    name,
    cells: tests.map(({ name: test, dataset }, index) => {
      const passed = passesOf(arm, index);
      return { test, dataset, passed, failed: repeats - passed };
    }),
  }));
  return compareAll(others.map((candidate) => ({ baseline, candidate })))[0];
}

function simulatedPower(outline, rate, dropOf) {
  const random = seeded(20_260_108);
  const passesOf = (arm, index) => {
    const own = arm === 1 ? rate - dropOf(index) : rate;
    return times(outline.repeats, random).filter((one) => one < own).length;
  };
  return times(400, () => isRegression(compared(outline, passesOf))).filter(Boolean).length / 400;
}

test.each([
  [1, 2, 10, undefined],
  [1, 4, 30, undefined],
  [1, 2, 1500, undefined],
  [4, 2, 5, undefined],
  [12, 2, 1, undefined],
  [50, 2, 1, 'lite'],
  [30, 3, 3, 'lite'],
])(
  'with %i tests, %i arms and %i repeats (dataset: %s), the real comparison finds the drop about 80% of the time',
  (...shape) => {
    const outline = plan(...shape);
    const [{ smallest_drop: drop, tests }] = powerOf(outline, new Map());
    const power = simulatedPower(outline, tests[0].baseline_rate, () => drop);
    expect(power).toBeGreaterThan(0.75);
    expect(power).toBeLessThan(0.93);
  },
);

test('a drop in one test alone must be greater, and is found as often', () => {
  const outline = plan(3, 2, 20);
  const [{ smallest_drop, level, tests }] = powerOf(outline, new Map());
  expect([level, tests[0].exact, tests[0].smallest_drop > smallest_drop]).toEqual([0.05 / 4, true, true]);
  const power = simulatedPower(outline, 0.9, (index) => (index === 0 ? tests[0].smallest_drop : 0));
  expect(Math.abs(power - 0.82)).toBeLessThan(0.07);
});

const canDifferIn = ({ tests, arms, repeats }) =>
  canDiffer({
    rates: tests.map(() => 1),
    repeats,
    isDataset: tests[0].dataset !== undefined,
    level: powerOf({ tests, arms, repeats: 400 }, new Map())[0].level,
  });

test('a plan can differ exactly if the real comparison tells all passes from none', () => {
  for (const dataset of [undefined, 'lite'])
    for (const tests of [1, 2, 3, 5, 6, 7, 9])
      for (const arms of [2, 3, 6])
        for (const repeats of [1, 2, 3, 4, 5]) {
          const outline = plan(tests, arms, repeats, dataset);
          const real = isRegression(compared(outline, (arm) => (arm === 1 ? 0 : repeats)));
          expect([outline, canDifferIn(outline)]).toEqual([outline, real]);
        }
});

test('a plan that cannot differ says what would', () => {
  expect(powerOf(plan(1, 2, 3), new Map())).toMatchObject([{ smallest_drop: null, repeats_needed: 4 }]);
  expect(powerOf(plan(1, 3, 3), new Map())).toMatchObject([{ repeats_needed: 5 }, { repeats_needed: 5 }]);
  expect(powerOf(plan(5, 2, 9, 'lite'), new Map())).toMatchObject([{ repeats_needed: null, instances_needed: 6 }]);
});

test.each([
  [1, 2, 5000],
  [5, 2, 1000],
  [5000, 2, 1],
  [5000, 2, 1, 'lite'],
])('a plan of 10,000 trials, as %i tests, %i arms and %i repeats, finds a few points', (...shape) => {
  expect(powerOf(plan(...shape), new Map())[0].smallest_drop).toBeLessThanOrEqual(0.04);
});
