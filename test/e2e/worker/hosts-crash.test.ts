import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect } from '@jest/globals';
import { attemptsIn, campaignArgs, shellClaude } from '../../support/campaigns.js';
import { chaosEach, slowTest } from '../../support/chaos.js';
import { isRunning, killNow, until } from '../../support/processes.js';
import { readLines } from '../../support/stage.js';
import { Team } from '../../support/team.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
let team: Team;
beforeEach(async () => {
  team = await new Team().up(stage);
});
afterEach(() => team.down());

chaosEach([
  { trials: 60, cutMs: 60_000, lease: '30' },
  { trials: 12, cutMs: 0, lease: '6' },
])(
  'three hosts share $trials trials; one is killed for good and one is cut off, and every trial counts once',
  async ({ trials, cutMs, lease }) => {
    // The first session on the two unlucky hosts goes on until something ends it.
    const body = `echo '{"type":"assistant","message":{"content":[{"type":"text","text":"trial '$NAME' on '$HOST_NAME' of '$WHOSE'"}]}}'
[ $HOST_NAME != sound ] && mkdir "$CLAUDE_CALLS.$HOST_NAME" 2>/dev/null && echo $$ >"$CLAUDE_CALLS.$HOST_NAME/pid" && sleep 600
sleep ${cutMs / 20_000}; touch solved`;
    const claude = shellClaude(stage, body);
    const start = (name, ...args) =>
      team.host(name, ['--slots', '2', '--lease', lease, ...args], { ...claude.env, WHOSE: 'the worker' });
    const port = 20_000 + (process.pid % 10_000);
    const [sound, killed, cut] = await Promise.all([
      start('sound', '--metrics', String(port)),
      start('killed'),
      start('cut'),
    ]);
    const campaign = stage.start(campaignArgs(stage, { repeats: trials, concurrency: 6, retries: 0 }), {
      ...team.env,
      WHOSE: 'the caller',
    });
    const stuck = await Promise.all(
      ['killed', 'cut'].map((name) =>
        until(`a session on ${name}`, () => readLines(`${claude.env.CLAUDE_CALLS}.${name}/pid`)[0]),
      ),
    );
    expect((await stage.ok(['status'], team.env)).hosts.map(({ name, state }) => `${name} ${state}`).sort()).toEqual([
      'cut serving',
      'killed serving',
      'sound serving',
    ]);

    await killNow(killed.pid);
    cut.line.cut();
    await Promise.all([until('both to stop their sessions', () => !stuck.some(isRunning)), sleep(cutMs)]);
    cut.line.mend();
    const { json } = await campaign.done;
    expect(json).toMatchObject({ state: 'finished', totals: { passed: trials, failed: 0, unjudged: 0, pending: 0 } });
    const attempts = attemptsIn(json.directory);
    const [counted, lost] = [
      attempts.filter(({ status }) => status === 'passed'),
      attempts.filter(({ status }) => status !== 'passed'),
    ];
    expect(counted.map(({ trial }) => trial).sort((a, b) => a - b)).toEqual(
      Array.from({ length: trials }, (_, index) => index + 1),
    );
    expect(new Set(lost.map(({ host, cause }) => `${host} ${cause}`))).toEqual(
      new Set(['killed host_lost', 'cut host_lost']),
    );

    // From another host, with the projects gone.
    for (const { env } of team.hosts) rmSync(env.CONCORDE_E2E_ROOT, { recursive: true, force: true });
    const page = readFileSync(
      (await stage.ok(['report', json.campaign, '--out', stage.fresh()], sound.env)).html,
      'utf8',
    );
    expect(
      counted.filter(
        ({ trial, attempt, host }) => !page.includes(`trial ${trial}.${attempt} on ${host} of the worker`),
      ),
    ).toEqual([]);
    expect(await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).toContain('temporal_');
    await until('the cut host to serve again', () => cut.output.stderr.split('serves').length > 2);
  },
  600_000,
);

slowTest('SIGTERM drains a host: its trial is finished, and no other is taken', async () => {
  const gate = stage.gate('held');
  const claude = shellClaude(stage, `${gate.command}; touch solved`);
  const host = await team.host('draining', [], claude.env);
  const campaign = stage.start(campaignArgs(stage, { repeats: 2 }), team.env);
  await gate.reached();
  host.child.kill('SIGTERM');
  await until('the draining', async () => (await stage.ok(['status'], team.env)).hosts[0].state === 'draining');
  gate.open();
  expect(await host.done).toMatchObject({ status: 0, json: { state: 'stopped' } });
  await stage.untilStep(await campaign.id(), /1 passed.*waiting for a host/);
  await stage.ok(['cancel', await campaign.id()], team.env);
  expect([claude.attempts(), readdirSync(join(host.env.CONCORDE_E2E_HOME, 'host/open'))]).toEqual([['1.1'], []]);
  expect((await stage.error(['worker'])).detail).toContain('TEMPORAL_ADDRESS');
});

slowTest('a retry goes to another host, a cancel keeps the evidence, and `resume` needs the service', async () => {
  const claude = shellClaude(
    stage,
    `[ $HOST_NAME = broken ] && MORE=',"is_error":true,"api_error_status":401' || sleep 600`,
  );
  const [, good] = await Promise.all(['broken', 'good'].map((name) => team.host(name, ['--slots', '2'], claude.env)));
  const campaign = stage.start(campaignArgs(stage, { repeats: 2, concurrency: 2, retries: 1 }), team.env);
  const id = await campaign.id();
  const projects = join(good.env.CONCORDE_E2E_ROOT, id);
  await until('both trials on the good host', () => {
    const names = existsSync(projects) ? readdirSync(projects) : [];
    return names.filter((name) => claude.attempts().includes(name.replace('test-', ''))).length === 2;
  });
  await stage.ok(['cancel', id], team.env);
  const last = attemptsIn(join(team.env.CONCORDE_E2E_STORE, 'campaigns', id)).filter(({ host }) => host === 'good');
  expect(last.map(({ cause, transcripts }) => [cause, transcripts.length])).toEqual([
    ['cancelled', 1],
    ['cancelled', 1],
  ]);
  expect((await stage.error(['resume', id])).detail).toContain('Set TEMPORAL_ADDRESS');
});
