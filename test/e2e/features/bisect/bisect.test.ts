import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { suspectsBetween } from '../../../../features/bisect/commits.js';
import { ALWAYS, plantHistory } from '../../../../rehearsal/demo-bisect.js';
import { attemptsIn, campaignArgs, SOLVE, shellClaude } from '../../../support/campaigns.js';
import { slowTest } from '../../../support/chaos.js';
import { killNow, until } from '../../../support/processes.js';
import { expectKnownResult } from '../../../support/result-schemas.js';
import { baseEnvironment, startCli, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const git = (...args) => stage.git(stage.env.CONCORDE_CHECKOUT, ...args);
const change = (number) => git('rev-parse', `planted~${16 - number}`);

beforeAll(() =>
  plantHistory({ checkout: stage.env.CONCORDE_CHECKOUT }, { branch: 'planted', fault: ALWAYS, at: 11 }, stage.env),
);

const tests = [{ ...SOLVE, repository: 'demo/cart', rev: 'v1.0.0' }];

const bisect = (good, bad, fields = {}) => [
  ...['bisect', campaignArgs(stage, { tests, arms: [{}], ...fields })[2]],
  ...['--good', good, '--bad', bad],
];

/** It fails where the installed Concorde has the fault. */
const sensitiveClaude = () => shellClaude(stage, 'grep -rqs "lost its template" .concorde || touch solved');

test.each([
  ['main', 'main', /same commit/],
  ['planted', 'main', /no ancestor.*swapped/],
  ['main', 'nowhere', /^--bad: .*nowhere/],
])('--good %s --bad %s is refused before anything runs', async (good, bad, why) => {
  expect((await stage.error(bisect(good, bad))).detail).toMatch(why);
});

test('ends that install the same files need no trial', async () => {
  const claude = sensitiveClaude();
  expect(await stage.ok(bisect(change(2), change(3)), claude.env)).toMatchObject({
    ...{ state: 'no_difference', commit: null, trials: 0, cost_usd: 0 },
    detail: 'The two ends install the same files.',
  });
  expect(claude.calls()).toEqual([]);
});

slowTest('a commit that does not build costs nothing, and stays a candidate', async () => {
  const claude = shellClaude(stage, 'grep -rqs "# Change 9" .concorde || touch solved');
  const result = await stage.ok(bisect(change(7), change(9), { budget: { dollars: 100 } }), claude.env);
  expect(result).toMatchObject({ state: 'stopped', commit: null, cost_usd: claude.calls().length / 2 });
  expect(result.candidates).toMatchObject([
    { commit: change(8), skipped: true },
    { commit: change(9), skipped: false },
  ]);
});

slowTest('a merge stands for its branch', async () => {
  git('checkout', '-q', '-b', 'merged', change(10));
  write(join(stage.env.CONCORDE_CHECKOUT, 'src/concorde/other.py'), '');
  git('add', '-A');
  git('commit', '-qm', 'Another file');
  git('merge', '-q', '--no-ff', '-m', 'Merge', change(13));
  git('checkout', '-q', 'main');
  const result = await stage.ok(bisect(change(10), 'merged'), sensitiveClaude().env);
  expect(result).toMatchObject({
    state: 'found',
    commit: git('rev-parse', 'merged'),
    reason: null,
    detail: expect.stringContaining('(Merge)'),
  });
  expect((await stage.ok(['why', result.campaign])).detail).toContain(result.detail);
  expect((await stage.error(['trend', result.campaign])).detail).toContain('is a bisection');

  // The commit before the merge lacks what the good end has.
  const suspects = await suspectsBetween(change(12), 'merged', () => true, stage.env.CONCORDE_CHECKOUT, stage.env);
  expect(suspects.map(({ subject }) => subject)).toEqual(['Change 12', 'Merge']);
});

slowTest(
  'through its budget, and kills of worker and server, it finds the commit and repeats no trial',
  async () => {
    const claude = sensitiveClaude();
    const fields = { concurrency: 2, budget: { dollars: 1.5 }, limits: { max_total_cost: 0.6 } };
    const first = await stage.ok(bisect('main', 'planted', fields), claude.env);
    expect(first).toMatchObject({ state: 'stopped', commit: null, cause: 'budget' });
    expect(first.cost_usd).toBeLessThanOrEqual(1.5);

    const running = stage.start(['resume', first.campaign, '--budget', '100'], claude.env);
    for (const parts of [['worker'], ['server'], ['worker', 'server']]) {
      const before = claude.calls().length;
      await until('another trial', () => claude.calls().length > before);
      const runtime = await stage.runtime();
      await killNow(...parts.flatMap((part) => runtime[part]?.pid ?? []));
    }
    const { json, stderr } = await running.done;
    expectKnownResult(['resume'], json);
    expect(json).toMatchObject({ state: 'found', commit: change(11), cost_usd: claude.calls().length / 2 });
    expect(stderr).toMatch(/█{15}.*Change 11/);
    const attempts = attemptsIn(json.directory);
    // Only a trial that its share of the first budget cut short has a second attempt.
    expect(attempts.filter(({ cause }) => cause !== 'budget')).toHaveLength(json.trials);
    const held = attempts.filter(({ cause }) => cause !== 'build_failed');
    expect(claude.attempts().sort()).toEqual(held.map(({ trial, attempt }) => `${trial}.${attempt}`).sort());
  },
  400_000,
);

slowTest(
  'the demo finds one commit by replay and one by sampling, and repeats no trial when worker and server are killed',
  async () => {
    const dir = stage.fresh('demo');
    const demo = startCli(['demo', 'bisect', '--dir', dir], { env: baseEnvironment() });
    const env = { CONCORDE_E2E_HOME: join(dir, 'state') };
    try {
      for (const pattern of [/Replays find it.*trial/s, /two times in three.*[2-9] (passed|failed)/s]) {
        await until(`${pattern}`, () => pattern.test(demo.output.stderr), 600_000);
        const { worker, server } = await stage.ok(['runtime', 'status'], env);
        await killNow(worker.pid, server.pid);
      }
      const { json } = await demo.done;
      expectKnownResult(['demo', 'bisect'], json);
      const planted = (rev) => stage.git(join(dir, 'concorde'), 'rev-parse', rev);
      expect(json).toMatchObject({
        replayed: { commit: planted('always~11'), cost_usd: 0 },
        sampled: { commit: planted('sometimes~4') },
      });
      for (const { campaign, trials } of [json.replayed, json.sampled]) {
        const attempts = attemptsIn(join(dir, 'state/store/campaigns', campaign));
        expect(attempts.map(({ attempt }) => attempt)).toEqual(Array(trials).fill(1));
      }
      expect(readFileSync(json.report, 'utf8')).toMatch(/first bad commit is.*Change 12/s);
    } finally {
      demo.child.kill();
      await stage.ok(['rehearsal', 'down', dir]);
    }
  },
  900_000,
);
