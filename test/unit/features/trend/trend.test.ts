import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { Campaign } from '../../../../features/campaign/store.js';
import { trendNamed, trendUpTo } from '../../../../features/trend/trend.js';
import { useScratch } from '../../../support/report-scratch.js';
import { write } from '../../../support/stage.js';
import {
  armOf,
  commitOf,
  instanceTest,
  sessionTest,
  setupOf,
  storeCampaign,
} from '../../../support/stored-campaigns.js';

const [GOOD, BAD] = ['++++++++', '--------'];
const { fresh } = useScratch();
let home: string;
beforeEach(() => {
  home = fresh();
});

const night = (day, results, fields) => storeCampaign(join(home, 'store'), day, results, fields);
const trend = (name = 'nightly', limit?: number) => trendNamed(home, name, {}, limit);
const drops = () => trend().series.flatMap((series) => series.drops);

/** Two good nights and two bad ones. */
const fall = (fieldsOf = (_day) => ({})) => [1, 2, 3, 4].map((day) => night(day, day < 3 ? GOOD : BAD, fieldsOf(day)));

test('a point has the rate, cost and time of the judged trials', () => {
  const { id } = night(1, '+++-?', { attempt: { workersCostUsd: 1 } });
  night(2, '??');
  night(3, GOOD, { name: 'other' });
  expect(trend().series).toMatchObject([
    {
      ...{ test: 'solve', arm: 'main', drops: [] },
      points: [
        { campaign: id, commit: commitOf(1), unjudged: 1, rate: 0.75, mean_total_cost_usd: 1.5, mean_seconds: 200 },
        { unjudged: 2, rate: null, mean_total_cost_usd: null },
      ],
    },
  ]);
});

test('a drop between two commits has a quoted bisect command', () => {
  const nights = fall(() => ({ tests: [sessionTest("it's $(x)")] }));
  expect(drops()).toMatchObject([
    {
      ...{ campaign: nights[2].id, cause: 'commit', rose_again: null },
      ...{ before: { passed: 16, judged: 16, campaigns: 2 }, after: { passed: 0, judged: 16, campaigns: 2 } },
      bisect: `concorde-e2e bisect /work/nightly.yaml --good ${commitOf(2)} --bad ${commitOf(3)} --only 'it'\\''s $(x)'`,
    },
  ]);
});

test('each arm has its series, and the command names the arm', () => {
  for (const day of [1, 2, 3, 4]) {
    const arms = [armOf('plain', null), armOf('main', commitOf(day))];
    night(day, (_test, arm) => (arm === 'main' && day > 2 ? BAD : GOOD), { arms });
  }
  expect(trend().series).toMatchObject([
    { arm: 'plain', drops: [] },
    { arm: 'main', drops: [{ bisect: expect.stringMatching(/ --only solve --arm main$/) }] },
  ]);
});

test('an only arm that is named after its commit makes one series', () => {
  fall((day) => ({ arms: [armOf(commitOf(day), commitOf(day))] }));
  expect(drops()).toMatchObject([{ cause: 'commit' }]);
});

test.each([
  [
    'other_change',
    /model changed from old to new\. So did the commit/,
    (day) => ({ attempt: { setup: setupOf(day < 3 ? 'old' : 'new') } }),
  ],
  [
    'other_change',
    /Claude Code changed from 1 to 2/,
    (day) => ({ attempt: { setup: setupOf('m', day < 3 ? '1' : '2') } }),
  ],
  [
    'other_change',
    /arm's model changed from the default to new/,
    (day) => ({ arms: [armOf('main', commitOf(day), day > 2 && { model: 'new' })] }),
  ],
  [
    'other_change',
    /test's definition changed/,
    (day) => ({ tests: [sessionTest('solve', day < 3 ? 'Go.' : 'Stop.')] }),
  ],
  ['same_commit', /no commit is the cause/, () => ({ arms: [armOf('main', commitOf(1))] })],
  ['no_concorde', /has no Concorde/, () => ({ arms: [armOf('plain', null)] })],
  ['working_tree', /cannot be bisected/, (day) => ({ arms: [armOf('edits', commitOf(day), { snapshot: '/s.git' })] })],
  ['commit', /name no file.*bisect FILE --good/, () => ({ file: undefined })],
])('a drop whose cause is %s has no command, and says %s', (cause, detail, fieldsOf) => {
  fall(fieldsOf);
  expect(drops()).toMatchObject([{ cause, bisect: null, detail: expect.stringMatching(detail) }]);
});

test('a change is marked across a night without a verdict, and one long before a drop is not its cause', () => {
  for (const [day, results] of [GOOD, '??', GOOD, GOOD, BAD, BAD].entries())
    night(day, results, { attempt: { setup: setupOf(day === 0 ? 'old' : 'new') } });
  expect(trend().series[0].points.map(({ changes }) => changes.length)).toEqual([0, 0, 1, 0, 0, 0]);
  expect(drops()).toMatchObject([{ cause: 'commit', good: { commit: commitOf(3) }, bad: { commit: commitOf(4) } }]);
});

test('a drop that was mended says so', () => {
  fall();
  const [{ id }] = [5, 6].map((day) => night(day, GOOD));
  expect(drops()).toMatchObject([{ after: { judged: 16 }, rose_again: id }]);
});

test('a dataset is one series, in which a new instance is marked but hides no commit', () => {
  for (const day of [1, 2, 3, 4])
    night(day, day < 3 ? '+' : '-', { tests: [...(day < 3 ? 'abcdef' : 'abcdefg')].map(instanceTest) });
  expect(trend()).toMatchObject({
    warnings: [],
    series: [
      {
        ...{ test: 'lite', dataset: true, drops: [{ bisect: expect.stringMatching(/ --only lite$/) }] },
        points: [{ rate: 1 }, { changes: [] }, { rate: 0, changes: [{ kind: 'instances' }] }, { changes: [] }],
      },
    ],
  });
});

test('replays have no series', () => {
  night(1, '+', { tests: [{ name: 'adopt', type: 'replay' }] });
  expect(trend()).toMatchObject({ series: [], warnings: [expect.stringContaining('only replays')] });
});

test('a running campaign is shown, and counts towards no drop', () => {
  night(1, GOOD);
  night(2, BAD, { isRunning: true });
  expect(trend().series).toMatchObject([{ points: [{}, { state: 'running', rate: 0 }], drops: [] }]);
});

test('damage hides only what is damaged', () => {
  const [first, second, third, fourth] = fall();
  write(join(first.folder, 'campaign.json'), '{');
  write(join(second.folder, 'trials/1.1.json'), '');
  write(join(third.folder, 'ledger.json'), '');
  rmSync(join(fourth.folder, 'tests'), { recursive: true });
  const { series, warnings } = trend();
  expect(series[0].points.map(({ passed, failed }) => passed + failed)).toEqual([7, 8, 8]);
  expect(series[0].drops).toMatchObject([{ cause: 'commit' }]);
  expect(warnings).toEqual([first, second, fourth].map(({ id }) => expect.stringContaining(id)));
});

test('an id stands for its name, a limit keeps the newest, and an unknown name lists the others', () => {
  expect(() => trend('weekly')).toThrow(/has none/);
  const nights = fall();
  expect(trend(nights[0].id)).toEqual(trend());
  expect(trend('nightly', 1)).toMatchObject({ left_out: 3, campaigns: [{ campaign: nights[3].id }] });
  expect(() => trend('weekly')).toThrow(/"weekly"\. The names there are: "nightly"\./);
});

test("a report's trend ends with its campaign, and the first has none", () => {
  const lengths = fall().map(({ folder }) => trendUpTo(new Campaign(folder))?.campaigns.length);
  expect(lengths).toEqual([undefined, 2, 3, 4]);
});
