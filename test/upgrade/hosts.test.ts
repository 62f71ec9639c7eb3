// A campaign on hosts that a release with slot files began is finished by this build.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, shellClaude } from '../support/campaigns.js';
import { slowDescribe } from '../support/chaos.js';
import { buildEarlier, hasCommit } from '../support/earlier-build.js';
import { killNow, until } from '../support/processes.js';
import { Team } from '../support/team.js';
import { useStage } from '../support/use-stage.js';

const WITH_SLOT_FILES = '76b7753';

(hasCommit(WITH_SLOT_FILES) ? slowDescribe : describe.skip)(`begun by ${WITH_SLOT_FILES}`, () => {
  const stage = useStage();
  const team = new Team();
  beforeAll(() => team.up(stage));
  afterAll(() => team.down());

  test('a host that is drained and one that is restarted keep their sessions, and a dead one is noticed', async () => {
    const earlier = { cli: buildEarlier(stage, WITH_SLOT_FILES) };
    const gate = stage.gate('old');
    const claude = shellClaude(stage, `${gate.command}; touch solved`);
    const lease = ['--lease', '15'];
    const [drained, restarted, dead] = await Promise.all(
      ['drained', 'restarted', 'dead'].map((name) => team.host(name, lease, claude.env, earlier)),
    );
    const args = [...campaignArgs(stage, { repeats: 5, concurrency: 3, retries: 0 }), '--detach'];
    const { id } = await stage.ok(args, team.env, earlier);
    await until('three sessions', () => claude.attempts().length === 3);

    const campaign = stage.start(['resume', id], team.env);
    drained.child.kill('SIGTERM');
    await killNow(restarted.pid, dead.pid);
    await team.host('restarted', lease, restarted.env);
    // By now a lease that nobody renewed has run out.
    await sleep(26_000);
    gate.open();
    const { json } = await campaign.done;
    expect([json.totals.passed, claude.attempts().length, (await drained.done).status]).toEqual([5, 6, 0]);
    const lost = attemptsIn(json.directory).filter(({ status }) => status !== 'passed');
    expect(lost.map(({ cause }) => cause)).toEqual(['host_lost']);
  }, 400_000);
});
