/** @slow */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from '@jest/globals';
import { launchBrowser } from '../../../support/browser.js';
import { campaignArgs, SOLVE } from '../../../support/campaigns.js';
import { ADOPT, edited } from '../../../support/plant.js';
import { commandPrompt } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { realPi } from '../../../support/workers.js';

const stage = useStage();

const SESSION = { ...SOLVE, name: 'solve', prompt: commandPrompt(['touch solved']) };
const NO_TRIALS = { passed: 0, failed: 0, unjudged: 0, pending: 0, retried: 0 };
const LONG = 400_000;

let folder = '';

const keyless = () => ({ ...realPi(stage), ANTHROPIC_API_KEY: undefined, CONCORDE_MODEL_MAP: undefined });
const suiteArgs = (fields) =>
  campaignArgs(stage, { tests: [{ type: 'replay', recording: folder }], arms: [{}], concurrency: 2, ...fields });
const wordsOf = ({ replays }) => replays.map(({ test: name, replay }) => [name, replay]);

beforeAll(async () => {
  folder = stage.fresh('recordings');
  const args = campaignArgs(stage, { tests: [ADOPT, SESSION], arms: [{}], concurrency: 2 });
  const { campaign, totals } = await stage.ok(args, realPi(stage));
  expect(totals.passed).toBe(2);
  for (const [index, name] of ['adopt', 'touch'].entries())
    await stage.ok(['replay', 'save', `${campaign}/${index + 1}`, folder, '--name', name]);
}, LONG);

test(
  'a folder of recordings passes the gate with no key and no model map, each played once',
  async () => {
    const args = suiteArgs({ repeats: 3 });
    expect(await stage.ok([...args, '--dry-run'], keyless())).toMatchObject({ trials: 2 });
    const summary = await stage.ok([...args, '--fail-on-change'], keyless());
    expect(wordsOf(summary)).toEqual([
      ['adopt', 'same'],
      ['touch', 'same'],
    ]);
    expect(summary).toMatchObject({ totals: NO_TRIALS, cells: [], total_cost_usd: 0, gate: { passed: true } });

    const { campaign } = summary;
    expect((await stage.ok(['campaign', 'list'])).campaigns[0]).toMatchObject({ rate: null, replays: { same: 2 } });
    expect(await stage.ok(['why', campaign])).toMatchObject({
      verdict: 'passed',
      detail: expect.stringContaining('2 of 2 replays are the same'),
    });
    expect((await stage.ok(['status', campaign])).executions).toMatchObject([{ id: campaign }]);
    expect(await stage.ok(['campaign', 'rejudge', campaign])).toMatchObject({ rejudged: 0, skipped: [] });
    expect(await stage.ok(['resume', campaign, '--fail-on-change'])).toMatchObject({ gate: { passed: true } });
    expect((await stage.error(['resume', campaign, '--repeats', '4'])).detail).toContain('has only replays');
    expect((await stage.error(['compare', campaign])).detail).toContain('has only replays');
  },
  LONG,
);

test(
  'a fault fails the gate, and `why`, `logs` and the report show it beside the recording',
  async () => {
    const faulty = edited(stage, 'method/delivery.py', '"add", "-A"', '"add", "A"');
    const { status, json } = await stage.cli([...suiteArgs(), '--fail-on-change'], { ...keyless(), ...faulty });
    expect(wordsOf(json)).toEqual([
      ['adopt', 'changed'],
      ['touch', 'same'],
    ]);
    expect([status, json.totals, json.gate.failures]).toEqual([
      3,
      NO_TRIALS,
      [expect.stringMatching(/^adopt with HEAD: .*step delivery/)],
    ]);
    const { campaign } = json;
    expect(await stage.ok(['why', campaign])).toMatchObject({
      target: `${campaign}/1`,
      root_cause: { step: 'delivery' },
      replay: { verdict: 'failed', recorded_verdict: 'passed' },
    });
    const { outputs } = await stage.ok(['logs', `${campaign}/1`, '--step', 'delivery']);
    expect(JSON.stringify(outputs)).toContain("pathspec 'A'");

    const [html, junit, markdown] = ['html', 'xml', 'md'].map((ending) => `${stage.fresh('report')}.${ending}`);
    const report = (target, ...more) => stage.cli(['report', target, '--out', html, '--fail-on-change', ...more]);
    expect([(await report(`${campaign}/1`)).status, (await report(`${campaign}/2`)).status]).toEqual([3, 0]);
    expect(await report(campaign, '--junit', junit, '--markdown', markdown)).toMatchObject({
      status: 3,
      json: { replays: { same: 1, changed: 1 } },
    });
    for (const file of [junit, markdown]) expect(readFileSync(file, 'utf8')).toMatch(/^\+ .*pathspec /m);

    const browser = await launchBrowser();
    try {
      const page = await browser.newPage({ offline: true });
      await page.goto(pathToFileURL(html).href);
      await page.click('#replays a:text("adopt")');
      await page.waitForSelector('.replay');
      expect(await page.locator('.is-changed').allInnerTexts()).toEqual([
        expect.stringMatching(/delivery.*ok\s+failed/s),
        expect.stringMatching(/Verdict.*Passed.*Failed/s),
      ]);
      expect(await page.locator('.difference[open]').count()).toBe(1);
      expect((await page.locator('.diff .is-now').allInnerTexts()).join()).toContain("pathspec 'A'");
    } finally {
      await browser.close();
    }
  },
  LONG,
);

test(
  'in a mixed campaign the replays come first, and stay out of the rates and comparisons',
  async () => {
    const tests = [SESSION, { type: 'replay', recording: join(folder, 'touch.jsonl') }];
    const args = suiteArgs({ tests, arms: [{ name: 'a' }, { name: 'b' }], repeats: 2, budget: { dollars: 5 } });
    expect(await stage.ok([...args, '--only', 'touch', '--dry-run'], keyless())).toMatchObject({ trials: 2 });
    const summary = await stage.ok([...args, '--fail-on-change'], realPi(stage));
    const side = { passed: 2, judged: 2 };
    expect(summary).toMatchObject({
      totals: { ...NO_TRIALS, passed: 4 },
      cells: [{ test: 'solve' }, { test: 'solve' }],
      comparisons: [{ baseline: side, candidate: side }],
      replays: [
        { trial: 1, arm: 'a', replay: 'same' },
        { trial: 2, arm: 'b', replay: 'same' },
      ],
      warnings: [],
    });
    const { campaign } = summary;
    expect(await stage.ok(['compare', campaign])).toMatchObject({ comparisons: summary.comparisons, warnings: [] });
    expect(await stage.ok(['campaign', 'rejudge', campaign])).toMatchObject({ rejudged: 4, skipped: [] });
    expect(await stage.ok(['resume', campaign, '--repeats', '3'], realPi(stage))).toMatchObject({
      totals: { passed: 6 },
      replays: summary.replays,
    });
  },
  LONG,
);

test('each recording of a folder counts towards the limit on trials', async () => {
  const tests = [SESSION, { type: 'replay', recording: folder }];
  const plan = (repeats) => [...suiteArgs({ tests, repeats }), '--dry-run'];
  expect(await stage.ok(plan(9998))).toMatchObject({ trials: 10_000 });
  expect((await stage.error(plan(9999))).detail).toContain('the plan has 10001 trials');
});
