// Work that the first release began, with its own worker and keepers, is finished by this build.
import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, shellClaude } from '../support/campaigns.js';
import { slowDescribe } from '../support/chaos.js';
import { buildEarlier, hasCommit } from '../support/earlier-build.js';
import { prepareForOwners, tinyLive } from '../support/owners.js';
import { useStage } from '../support/use-stage.js';

const FIRST_RELEASE = '081196e';

(hasCommit(FIRST_RELEASE) ? slowDescribe : describe.skip)(`begun by ${FIRST_RELEASE}`, () => {
  const stage = useStage();
  let earlier: string;
  beforeAll(() => {
    earlier = buildEarlier(stage, FIRST_RELEASE);
  }, 300_000);

  async function beginEarlier(args, env) {
    await stage.ok(['runtime', 'stop']);
    const options = { env: { ...stage.env, ...env }, stdio: 'pipe' };
    return JSON.parse(execFileSync(process.execPath, [earlier, ...args, '--detach'], options)).id;
  }

  async function takeOver() {
    const { worker } = await stage.runtime();
    const ours = (await stage.ok(['runtime', 'start'])).worker;
    expect(ours.pid).not.toBe(worker.pid);
    // It was built after this one, and takes nothing back.
    const again = execFileSync(process.execPath, [earlier, 'runtime', 'start'], { env: stage.env });
    expect(JSON.parse(again).worker).toEqual(ours);
  }

  test('an owners case passes, with the same sessions', async () => {
    const { project } = await prepareForOwners(stage);
    const gate = stage.gate('task-validation');
    const id = await beginEarlier(['owners', project, '--grace', '1'], tinyLive(stage));
    await gate.reached();
    const sessions = () => ['claude-1.1', 'claude-2.1'].map((job) => stage.job(id, job));
    const before = sessions();
    await takeOver();
    gate.open();
    expect(await stage.ok(['resume', id])).toMatchObject({
      status: 'passed',
      void: [],
      outcome: { status: 'completed' },
    });
    expect(sessions()).toEqual(before);
  });

  test('a campaign counts its finished, running and waiting trials once each', async () => {
    const gate = stage.gate('second');
    const claude = shellClaude(stage, `if [ $TRIAL = 2 ]; then ${gate.command}; fi; touch solved`);
    const id = await beginEarlier(campaignArgs(stage, { repeats: 3, concurrency: 1 }), claude.env);
    await gate.reached();
    await takeOver();
    gate.open();
    const summary = await stage.ok(['resume', id]);
    expect(summary).toMatchObject({ state: 'finished', totals: { passed: 3, failed: 0, unjudged: 0, pending: 0 } });
    expect(claude.attempts()).toEqual(['1.1', '2.1', '3.1']);
    expect(attemptsIn(summary.directory).map(({ costUsd }) => costUsd)).toEqual([0.5, 0.5, 0.5]);
  });
});
