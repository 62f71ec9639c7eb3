import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { forecastOf } from '../../../../features/forecast/forecast.js';
import { attemptOf } from '../../../support/report-inputs.js';
import { useScratch } from '../../../support/report-scratch.js';
import { write } from '../../../support/stage.js';
import {
  armOf,
  commitOf,
  instanceTest,
  planOf,
  sessionTest,
  storeCampaign,
} from '../../../support/stored-campaigns.js';

const { fresh } = useScratch();
let store: string;
beforeEach(() => {
  store = fresh();
});

const forecast = (fields) => forecastOf(planOf(fields), store, {});
const ARMS = [armOf('main', commitOf(9)), armOf('other', commitOf(9), { model: 'other' })];

test('without earlier trials there is no estimate, and the rate is assumed', async () => {
  const { estimate, notes, warnings } = await forecast({ arms: ARMS, repeats: 10 });
  expect([estimate, warnings]).toEqual([null, []]);
  expect(notes[0]).toMatch(/finds a drop of 68 points or more \(the baseline passes 90%, assumed\)/);
});

test('cost and time follow from earlier trials with their retries, and from the concurrency', async () => {
  const { folder } = storeCampaign(store, 1, '?+-+');
  write(join(folder, 'trials/1.2.json'), attemptOf({ test: 'solve', attempt: 2 }));
  const { estimate, warnings } = await forecast({ repeats: 8, concurrency: 4, budget: { dollars: 4, seconds: 600 } });
  expect(estimate).toEqual({
    ...{ total_cost_usd: 5, seconds: 500, earlier_trials: 4 },
    ...{ trials_left_out: 0, cost_complete: true, exceeds_budget: true },
  });
  expect(warnings).toEqual([expect.stringContaining('$5.00 exceeds the budget of $4.00')]);
});

test('another definition, another model and a damaged campaign tell nothing', async () => {
  storeCampaign(store, 1, '++', { tests: [sessionTest('solve', 'Stop.')] });
  storeCampaign(store, 2, '++', { arms: [armOf('main', commitOf(1), { model: 'large' })] });
  write(join(storeCampaign(store, 3, '++').folder, 'campaign.json'), '');
  expect((await forecast({})).estimate).toBeNull();
});

test('an unknown arm is left out of the estimate, and an unknown instance counts as the average', async () => {
  storeCampaign(store, 1, '+', { tests: [instanceTest('a')] });
  const { estimate, notes } = await forecast({ arms: ARMS, tests: [...'abc'].map(instanceTest) });
  expect(estimate).toMatchObject({ total_cost_usd: 1.5, trials_left_out: 3, cost_complete: false });
  expect(notes.at(-1)).toMatch(/By 1 earlier trial, it will cost at least \$1.50 .* leaves out 3 trials/);
});

test("the baseline's rate is that of its commit, or else of its name", async () => {
  const baseline = async () => (await forecast({ arms: ARMS, repeats: 10 })).power[0].tests[0];
  storeCampaign(store, 1, '+++-');
  storeCampaign(store, 2, '----', { arms: [armOf('broken', commitOf(2))] });
  expect(await baseline()).toMatchObject({ baseline_rate: 0.75, earlier_trials: 4 });
  storeCampaign(store, 9, '+-');
  expect(await baseline()).toMatchObject({ baseline_rate: 0.5, earlier_trials: 2 });
});

test('too few repeats are a warning, also if only the tests together could differ', async () => {
  expect((await forecast({ arms: ARMS, repeats: 3 })).warnings).toEqual([
    expect.stringMatching(/no regression at all: with 3 repeats.* at least 4 repeats/),
  ]);
  expect((await forecast({ arms: ARMS, repeats: 3, tests: [sessionTest('a'), sessionTest('b')] })).warnings).toEqual([
    expect.stringMatching(/no regression in one test alone \(a, b\).* at least 5 repeats/),
  ]);
});
