/** @slow */
import { readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, shellClaude } from '../../support/campaigns.js';
import { clockOffBy, NetworkTeam, whyNoNetwork } from '../../support/network-team.js';
import { isRunning, killNow, until } from '../../support/processes.js';
import { readLines } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

const TRIALS = 60;
const PROMISE =
  'three hosts share 60 trials; one is killed, one is cut off for a minute, one is ten minutes ahead, and every trial counts once';

// The first session on the two unlucky hosts goes on until something ends it.
const SESSION = `echo '{"type":"assistant","message":{"content":[{"type":"text","text":"trial '$NAME' on '$HOST_NAME' of '$WHOSE'"}]}}'
[ $HOST_NAME != ahead ] && mkdir "$CLAUDE_CALLS.$HOST_NAME" 2>/dev/null && echo $$ >"$CLAUDE_CALLS.$HOST_NAME/pid" && sleep 600
sleep 3; touch solved`;

async function share(team) {
  const claude = shellClaude(stage, SESSION);
  const start = (name, env) => team.host(name, ['--slots', '2'], { ...claude.env, WHOSE: 'the worker', ...env });
  const [killed, cut] = await Promise.all([start('killed'), start('cut'), start('ahead', clockOffBy('+10m'))]);
  // By the clock that is ahead, this budget is spent before it begins.
  const file = { repeats: TRIALS, concurrency: 6, retries: 0, budget: { seconds: 540 } };
  const campaign = stage.start(campaignArgs(stage, file), { ...team.env, WHOSE: 'the caller' }, team.beside);
  const stuck = await Promise.all(
    ['killed', 'cut'].map((name) =>
      until(`a session on ${name}`, () => readLines(`${claude.env.CLAUDE_CALLS}.${name}/pid`)[0]),
    ),
  );
  expect(await team.states(team.beside)).toEqual(['ahead serving', 'cut serving', 'killed serving']);

  await killNow(killed.pid);
  cut.line.cut();
  const minute = sleep(60_000);
  await until('both to stop their sessions', () => !stuck.some(isRunning));
  await minute;
  expect(await team.states(team.beside)).toEqual(['ahead serving', 'cut lost', 'killed lost']);
  cut.line.mend();
  const { json } = await campaign.done;
  expect(json).toMatchObject({ state: 'finished', totals: { passed: TRIALS, failed: 0, unjudged: 0, pending: 0 } });
  const attempts = attemptsIn(json.directory);
  const [counted, lost] = [true, false].map((is) => attempts.filter(({ status }) => (status === 'passed') === is));
  expect(counted.map(({ trial }) => trial).sort((a, b) => a - b)).toEqual(
    Array.from({ length: TRIALS }, (_, index) => index + 1),
  );
  expect(new Set(lost.map(({ host, cause }) => `${host} ${cause}`))).toEqual(
    new Set(['killed host_lost', 'cut host_lost']),
  );
  expect(counted.find(({ host }) => host === 'ahead').startedAt).toBeGreaterThan(Date.now());

  // From another host, with the projects gone.
  for (const { env } of team.hosts) rmSync(env.CONCORDE_E2E_ROOT, { recursive: true, force: true });
  const page = readFileSync((await stage.ok(['report', json.campaign, '--out', stage.fresh()], cut.env)).html, 'utf8');
  expect(
    counted.filter(({ trial, attempt, host }) => !page.includes(`trial ${trial}.${attempt} on ${host} of the worker`)),
  ).toEqual([]);
  await until(
    'the cut host to serve again',
    async () => (await team.states(team.beside)).join() === 'ahead serving,cut serving,killed lost',
  );
}

const obstacle = whyNoNetwork();
if (obstacle) process.stderr.write(`The test of hosts in network namespaces is skipped: ${obstacle}.\n`);
(obstacle ? test.skip : test)(
  PROMISE,
  async () => {
    const team = await new NetworkTeam().up(stage);
    await share(team).finally(() => team.down());
  },
  700_000,
);
