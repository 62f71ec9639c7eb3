/** @slow */
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { campaignArgs, SOLVE, shellClaude } from '../../../support/campaigns.js';
import { processesOf, until } from '../../../support/processes.js';
import { commandPrompt, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const TWO_ARMS = [
  { name: 'good', concorde: false, model: 'good' },
  { name: 'poor', concorde: false, model: 'poor' },
];

test('arms take turns, an unjudged trial is tried again and a failed one is not, and the worse arm is found and gated', async () => {
  const claude = shellClaude(
    stage,
    `[ $NAME = 1.1 ] && exit 0\ncase "$*" in *"--model good"*) touch solved;; esac\necho '{"type":"assistant","message":{"content":[{"type":"text","text":"key '$A_TOKEN'"}]}}'`,
  );
  const env = { ...claude.env, A_TOKEN: 'Secret-12345' };
  const { status, json: summary } = await stage.cli(
    [...campaignArgs(stage, { arms: TWO_ARMS, repeats: 4 }), '--fail-on-regression'],
    env,
  );
  expect([status, summary]).toMatchObject([
    3,
    {
      state: 'finished',
      notice: expect.stringContaining('rehearsal'),
      totals: { passed: 4, failed: 4, unjudged: 0, pending: 0, retried: 1 },
      cost_usd: 4,
      cost_complete: false,
      comparisons: [{ verdict: 'worse', p: expect.closeTo(2 / 70, 6) }],
      gate: { passed: false },
    },
  ]);
  expect(
    claude
      .calls()
      .map((line) => `${line.split(' ')[0]} ${/--model (\w+)/.exec(line)[1]}`)
      .join(', '),
  ).toBe('1.1 good, 1.2 good, 2.1 poor, 3.1 poor, 4.1 good, 5.1 good, 6.1 poor, 7.1 poor, 8.1 good');

  const { campaign, directory } = summary;
  expect((await stage.ok(['compare', campaign, '--baseline', 'poor'])).comparisons).toMatchObject([
    { verdict: 'better' },
  ]);
  const [out, junit] = [stage.fresh(), stage.fresh()];
  const report = await stage.cli(['report', directory, '--out', out, '--junit', junit, '--fail-under', '0.5']);
  expect([report.status, report.json.gate.failures]).toEqual([3, ['session with poor passed 0 of 4, under 0.5.']]);
  expect([
    readFileSync(out, 'utf8').split('key [A_TOKEN]').length - 1,
    readFileSync(junit, 'utf8').split('<failure').length - 1,
  ]).toEqual([8, 4]);

  const lenient = campaignArgs(stage, { tests: [{ ...SOLVE, judge: ['true'] }] })[2];
  const again = await stage.ok(['campaign', 'rejudge', campaign, '--file', lenient], env);
  expect([again.totals.passed, again.changed.length, claude.calls().length]).toEqual([8, 4, 9]);
});

test('trial after trial unjudged for one cause pauses it, and after `resume` none of them is lost', async () => {
  const claude = shellClaude(
    stage,
    `touch solved; [ "$KEY" = good ] || { COST=0; MORE=',"is_error":true,"api_error_status":401'; }`,
  );
  const paused = await stage.ok(
    campaignArgs(stage, { repeats: 3, retries: 1, pause_after: 3, budget: { dollars: 10 } }),
    claude.env,
  );
  expect(paused).toMatchObject({
    state: 'paused',
    reason: expect.stringMatching(/3 attempts in a row.*authentication.*resume/),
    totals: { failed: 0, unjudged: 2, pending: 1 },
  });
  expect(await stage.ok(['resume'], { ...claude.env, KEY: 'good' })).toMatchObject({
    campaign: paused.campaign,
    state: 'finished',
    totals: { passed: 3, retried: 3 },
  });
  expect((await stage.ok(['resume', paused.campaign])).state).toBe('finished');
});

test('trials that `rejudge` gives a verdict are not run again, and until then no gate passes', async () => {
  const claude = shellClaude(stage);
  const judge = write(stage.fresh('judge'), '#!/no/such/shell\n', 0o755);
  const args = campaignArgs(stage, {
    tests: [{ ...SOLVE, judge: [judge] }],
    arms: TWO_ARMS,
    retries: 0,
    pause_after: 2,
  });
  const { status, json } = await stage.cli([...args, '--fail-on-regression'], claude.env);
  expect([status, json.state]).toEqual([3, 'paused']);
  const other = campaignArgs(stage, { tests: [{ ...SOLVE, name: 'other' }] })[2];
  expect((await stage.error(['campaign', 'rejudge', json.campaign, '--file', other])).detail).toContain('none of');
  write(judge, '#!/bin/sh\nexit 1\n');
  expect(await stage.ok(['campaign', 'rejudge', json.campaign])).toMatchObject({
    state: 'finished',
    totals: { failed: 2 },
  });
  await stage.ok(['resume', json.campaign], claude.env);
  expect(claude.attempts()).toEqual(['1.1', '2.1']);
});

test('running sessions never hold more than the budget has left, it stops the rest, and a larger one goes on', async () => {
  const claude = shellClaude(stage, 'touch solved');
  const stopped = await stage.ok(
    campaignArgs(stage, { repeats: 6, concurrency: 2, budget: { dollars: 1.8 } }),
    claude.env,
  );
  expect(stopped).toMatchObject({
    state: 'stopped',
    reason: expect.stringContaining('--budget'),
    cost_usd: 2,
    totals: { passed: 2, failed: 0, unjudged: 1, pending: 3 },
  });
  expect(claude.calls().map((line) => Number(/--max-budget-usd (\S+)/.exec(line)[1]))).toEqual([0.3, 1, 0.8, 0.3]);
  expect(await stage.ok(['resume', stopped.campaign], claude.env)).toEqual(stopped);
  expect((await stage.error(['resume', stopped.campaign, '--budget', '2'])).detail).toContain('has used $2.000');
  expect(await stage.ok(['resume', stopped.campaign, '--budget', '10'], claude.env)).toMatchObject({
    state: 'finished',
    cost_usd: 4,
    totals: { passed: 6 },
  });
});

test.each(['its time', 'a cancel'])(
  '%s stops the running sessions, keeps the finished trial, and it can go on',
  async (cause) => {
    const claude = shellClaude(stage, 'touch solved; [ $TRIAL != 1 -a $ATTEMPT = 1 ] && sleep 600');
    const running = stage.start(
      campaignArgs(stage, { repeats: 3, concurrency: 2, budget: cause === 'its time' ? { seconds: 6 } : {} }),
      claude.env,
    );
    const id = await running.id();
    if (cause === 'a cancel')
      await until('the third trial', () => claude.calls().length === 3).then(() => stage.ok(['cancel', id]));
    await running.done;
    expect(processesOf(id)).toEqual([]);
    expect(await stage.ok(['report', id, '--out', stage.fresh()])).toMatchObject({
      state: 'stopped',
      totals: { passed: 1, failed: 0 },
    });
    expect((await stage.ok(['resume', id, '--budget-seconds', '600'], claude.env)).totals).toMatchObject({
      passed: 3,
      unjudged: 0,
    });
    expect(claude.attempts().filter((name) => name.startsWith('1.'))).toEqual(['1.1']);
  },
);

test('ten lanes begin each second, and a cancel ends them all', async () => {
  const running = stage.start(
    campaignArgs(stage, { repeats: 40, concurrency: 40 }),
    shellClaude(stage, 'sleep 600').env,
  );
  const id = await running.id();
  const delays = await stage.temporal((client) =>
    until('the timers of the later lanes', async () => {
      const { events } = await client.workflow
        .getHandle(id)
        .fetchHistory()
        .catch(() => ({ events: [] }));
      const seconds = events.flatMap(({ timerStartedEventAttributes: timer }) =>
        timer ? Number(timer.startToFireTimeout.seconds) : [],
      );
      return seconds.length >= 30 && seconds.slice(-30);
    }),
  );
  expect(delays).toEqual([1, 2, 3].flatMap((seconds) => Array(10).fill(seconds)));
  await stage.ok(['cancel', id]);
  await running.done;
  expect(processesOf(id)).toEqual([]);
  const { state, totals } = await stage.ok(['report', id, '--out', stage.fresh()]);
  expect([state, totals.pending + totals.unjudged]).toEqual(['stopped', 40]);
});

test('clean lists old projects and state, and with --yes removes those alone', async () => {
  await stage.ok(campaignArgs(stage, {}), shellClaude(stage, 'touch solved').env);
  const [{ project: old }, { project: replaced }, { project: busy }] = await Promise.all([
    stage.prepare(),
    stage.prepare(),
    stage.prepare(),
  ]);
  const gate = stage.gate('held');
  const { id } = await stage.ok(['session', 'start', busy, '--prompt', commandPrompt([gate.command]), '--detach']);
  await sleep(2100);
  rmSync(replaced, { recursive: true });
  const mine = [write(join(replaced, 'mine'), ''), write(join(stage.env.CONCORDE_E2E_ROOT, 'test-mine/mine'), '')];
  expect((await stage.ok(['clean'])).projects).toEqual([]);
  const listed = await stage.ok(['clean', '--older-than', '0']);
  expect([listed.removed, listed.projects.includes(old), existsSync(old)]).toEqual([false, true, true]);
  expect(listed.kept.map(({ path }) => path).sort()).toEqual([replaced, busy].sort());
  await stage.ok(['clean', '--older-than', '0', '--yes']);
  expect([old, busy, ...mine].map(existsSync)).toEqual([false, true, true, true]);
  expect([readdirSync(stage.env.CONCORDE_E2E_ROOT).length, readdirSync(join(stage.home, 'store/campaigns'))]).toEqual([
    3,
    [],
  ]);
  gate.open();
  const { directory } = await stage.ok(['resume', id]);
  for (const subject of [id, directory])
    expect((await stage.ok(['report', subject, '--out', stage.fresh()])).status).toBe('passed');
});
