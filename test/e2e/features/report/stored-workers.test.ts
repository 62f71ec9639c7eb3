import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { attemptsIn, campaignArgs } from '../../../support/campaigns.js';
import { slowTest } from '../../../support/chaos.js';
import { readJson } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { fastPi } from '../../../support/workers.js';

const stage = useStage();

slowTest(
  "a campaign keeps its workers' transcripts, without credentials, for a report where the project is gone",
  async () => {
    const key = 'Zq7-not-a-real-key';
    const refusal = { operation: 'code_to_spec', error: { status: 400, message: `Cannot use ${key}` } };
    const tests = [{ type: 'workflow', repository: 'demo/cart', rev: 'v1.0.0', via: 'driver' }];
    const args = campaignArgs(stage, { tests, arms: [{ name: 'main' }], repeats: 1 });
    const { json, stderr } = await stage.cli(args, { ...fastPi(stage, refusal), GATEWAY_API_KEY: key });
    expect(stderr).toMatch(/trial-\S+ code_to_spec .*: failed, 1 round.*\n.*Cannot use \[GATEWAY_API_KEY\]/);
    const [attempt] = attemptsIn(json.directory);
    const { workers, rootCause } = attempt;
    expect(attempt.timeline.filter(({ kind }) => kind === 'worker')).toHaveLength(workers.length);
    expect(json.cells[0].workers_cost_usd).toBeCloseTo(
      0.0001 * workers.filter(({ status }) => status === 'ok').length,
      9,
    );
    const copies = new Map(
      workers.map(({ id, transcript }) => [id, readFileSync(join(json.directory, transcript), 'utf8')]),
    );
    expect(copies.get(rootCause.worker)).toContain('Cannot use [GATEWAY_API_KEY]');
    expect(JSON.stringify([attempt, ...copies]) + stderr).not.toContain(key);

    rmSync(attempt.directory, { recursive: true, force: true });
    const atif = stage.fresh('atif');
    await stage.ok(['report', json.campaign, '--atif', atif, '--out', `${atif}.html`]);
    const trajectories = readdirSync(atif).map((name) => readJson(join(atif, name)));
    expect(trajectories.map(({ extra }) => extra.worker.id).sort()).toEqual([...copies.keys()].sort());
    for (const { steps } of trajectories) expect(steps.map(({ source }) => source)).toContain('user');
  },
);
