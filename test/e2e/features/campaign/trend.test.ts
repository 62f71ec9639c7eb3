import { existsSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { launchBrowser } from '../../../support/browser.js';
import { campaignArgs, shellClaude } from '../../../support/campaigns.js';
import { HOSTILE } from '../../../support/report-inputs.js';
import { commitOf, sessionTest, setupOf, storeCampaign } from '../../../support/stored-campaigns.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

test('trend and the report show a drop with its command, keep names as text, and start no runtime', async () => {
  const env = { CONCORDE_E2E_STORE: stage.fresh('store'), CONCORDE_E2E_HOME: stage.fresh('home') };
  const nights = [1, 2, 3, 4].map((day) =>
    storeCampaign(env.CONCORDE_E2E_STORE, day, (name) => (name === 'solve' && day > 2 ? '------' : '++++++'), {
      tests: [sessionTest(HOSTILE), sessionTest('solve')],
      attempt: { setup: setupOf(day > 1 ? HOSTILE : 'old') },
    }),
  );
  const { json, stderr } = await stage.cli(['trend', 'nightly'], env);
  const command = `concorde-e2e bisect /work/nightly.yaml --good ${commitOf(2)} --bad ${commitOf(3)} --only solve`;
  expect(json.series[1].drops).toMatchObject([{ bisect: command }]);
  expect(stderr).toMatch(/0 of 6 +0% +0% to 39% +\$0.50 +3 min 20 s +DROP\n/);
  expect([stderr.includes(command), stderr.includes('\u001b')]).toEqual([true, false]);
  expect(await stage.error(['trend', 'weekly'], env)).toMatchObject({ code: 'no_campaign', names: ['nightly'] });
  expect(existsSync(env.CONCORDE_E2E_HOME)).toBe(false);

  const { html } = await stage.ok(['report', nights[2].id, '--out', `${stage.fresh()}.html`], env);
  const markdown = `${stage.fresh()}.md`;
  await stage.ok(['report', nights[2].id, '--out', html, '--markdown', markdown], env);
  expect(readFileSync(markdown, 'utf8')).toMatch(/Drops over earlier campaigns.*dropped from 12 of 12/s);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ offline: true, viewport: { width: 380, height: 800 } });
    await page.goto(pathToFileURL(html).href);
    const first = page.locator('#trend figure').first();
    expect(await first.locator('.finding code').textContent()).toBe(command);
    const marks = ['circle', '.drop', '.change'].map((mark) => first.locator(`.trend-rate ${mark}`).count());
    expect(await Promise.all(marks)).toEqual([3, 1, 1]);
    expect(await page.locator('#trend img').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
  } finally {
    await browser.close();
  }
});

test('a plan warns of arms with one tree, and starts no runtime', async () => {
  const checkout = stage.env.CONCORDE_CHECKOUT;
  const twin = stage.git(checkout, 'commit-tree', '-p', 'HEAD', '-m', 'The same files', 'HEAD^{tree}');
  const arms = [
    { concorde: 'HEAD' },
    { name: 'twin', concorde: twin },
    { concorde: 'working-tree' },
    { concorde: 'HEAD', model: 'other' },
  ];
  const { warnings } = await stage.ok([...campaignArgs(stage, { arms, repeats: 5 }), '--dry-run']);
  expect(warnings).toEqual([expect.stringContaining('"HEAD", "twin", "working-tree" have the same files and models')]);
  expect(await stage.runtime()).toMatchObject({ server: null, worker: null });
});

test('real campaigns make a trend, and the first gives the second its estimate', async () => {
  const { env } = shellClaude(stage, 'touch solved');
  const args = campaignArgs(stage, { name: 'real', repeats: 2 });
  expect((await stage.cli(args, env)).stderr).toContain('cost and time are unknown');
  expect((await stage.cli(args, env)).stderr).toContain('By 2 earlier trials, it will cost about $1.00');
  const point = { rate: 1, mean_total_cost_usd: 0.5, changes: [] };
  expect((await stage.ok(['trend', 'real'])).series).toMatchObject([{ points: [point, point], drops: [] }]);
});
