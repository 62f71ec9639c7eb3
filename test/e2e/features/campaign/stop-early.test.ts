import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { campaignArgs, shellClaude } from '../../../support/campaigns.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const arms = ['strong', 'weak'].map((model) => ({ name: model, concorde: false, model }));
const ONLY_STRONG = 'case "$*" in *strong*) touch solved ;; esac';

test('a clear regression ends the campaign, all readers say so, and added repeats are warned of', async () => {
  const claude = shellClaude(stage, ONLY_STRONG);
  const { json, stderr } = await stage.cli(campaignArgs(stage, { arms, repeats: 7, stop_early: true }), claude.env);
  const [comparison] = json.comparisons;
  const rounds = comparison.stop_early.rounds;
  expect(json).toMatchObject({
    state: 'finished',
    totals: { passed: rounds, failed: rounds, pending: 0 },
    stop_early: { saved_trials: 14 - 2 * rounds, planned_trials: 14, saved_usd: 7 - rounds },
  });
  expect(comparison).toMatchObject({ verdict: 'worse', stop_early: { rounds: 4, end: 'settled' } });
  expect(claude.calls()).toHaveLength(8);
  expect(stderr).toMatch(/saved 6 of 14 trials/);
  expect((await stage.ok(['compare', json.campaign])).comparisons).toMatchObject([comparison]);
  const saved = await stage.ok(['campaign', 'trials', json.campaign, '--status', 'saved']);
  expect(saved.trials).toHaveLength(6);

  const html = `${stage.fresh()}.html`;
  expect((await stage.cli(['report', json.campaign, '--out', html, '--fail-on-regression'])).status).toBe(3);
  expect(readFileSync(html, 'utf8')).toMatch(/Saved by stopping early.{0,20}6 of 14 trials/);

  const more = await stage.ok(['resume', json.campaign, '--repeats', '8'], claude.env);
  expect(more.totals).toMatchObject({ passed: 8, failed: 8, pending: 0 });
  expect(more.warnings.join(' ')).toMatch(/false difference/);
  expect(new Set(claude.attempts()).size).toBe(claude.calls().length);
});

test('new verdicts that take its answer away leave it stopped, and resume runs only what is then needed', async () => {
  const claude = shellClaude(stage, `${ONLY_STRONG}; [ $TRIAL.$ATTEMPT = 1.1 ] && exit 1`);
  const args = campaignArgs(stage, { arms, repeats: 12, retries: 0, stop_early: true });
  const { campaign } = await stage.ok(args, claude.env);
  expect((await stage.error(['resume', campaign, '--unjudged'])).detail).toMatch(/stopped early.*--repeats 12/);

  const { trials } = await stage.ok(['campaign', 'trials', campaign, '--status', 'passed']);
  rmSync(`${trials[0].directory}/solved`);
  const rejudged = await stage.ok(['campaign', 'rejudge', campaign]);
  expect(rejudged).toMatchObject({ state: 'stopped', cause: 'rejudged', stop_early: { saved_trials: 0 } });
  expect(rejudged.comparisons).toMatchObject([{ stop_early: { rounds: claude.calls().length / 2, end: null } }]);
  const resumed = await stage.ok(['resume', campaign], claude.env);
  expect(resumed).toMatchObject({ state: 'finished', comparisons: [{ verdict: 'worse' }] });
  expect(resumed.stop_early.saved_trials).toBeGreaterThan(0);
});

test('a plan that stops early is judged by that rule', async () => {
  const plan = (fields) =>
    stage.ok([...campaignArgs(stage, { arms, repeats: 30, ...fields }), '--dry-run'], {
      CONCORDE_E2E_STORE: stage.fresh(),
    });
  const [fixed, stopping] = [(await plan({})).power[0], (await plan({ stop_early: true })).power[0]];
  expect([fixed.exact, stopping.exact]).toEqual([true, false]);
  // The docs' table finds a drop from 90% to 40% in 97.6% of its runs, so a smaller one has 80%.
  expect(stopping.smallest_drop).toBeGreaterThan(0.3);
  expect(stopping.smallest_drop).toBeLessThan(0.45);
  expect((await plan({ stop_early: true, repeats: 2 })).warnings).toEqual([expect.stringContaining('no regression')]);
});

test('one arm has nothing to settle', async () => {
  const { detail } = await stage.error(campaignArgs(stage, { repeats: 5, stop_early: true }));
  expect(detail).toMatch(/stop_early.*second arm/);
});
