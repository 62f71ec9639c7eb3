// Trials, one by one.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, SOLVE, shellClaude } from '../../../support/campaigns.js';
import { slowTest } from '../../../support/chaos.js';
import { fingerprint, variant } from '../../../support/dogfood.js';
import { ADOPT } from '../../../support/plant.js';
import { killNow, processesOf, until } from '../../../support/processes.js';
import { write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const trialsOf = async (campaign, ...flags) => (await stage.ok(['campaign', 'trials', campaign, ...flags])).trials;
const statesOf = async (campaign) => (await trialsOf(campaign)).map(({ status, cause }) => `${status} ${cause}`);
const REFUSED = `COST=0; MORE=',"is_error":true,"api_error_status":401'`;

test('a trial that is cancelled, by the command or in Temporal, running or not, never starts again', async () => {
  const claude = shellClaude(stage, 'case $TRIAL in 1|2) sleep 600;; esac; touch solved');
  const { id } = await stage.ok([...campaignArgs(stage, { repeats: 4 }), '--detach'], claude.env);
  await until('the first trial', () => claude.calls().length === 1);
  const [first] = await trialsOf(id);
  expect(first).toMatchObject({ id: `${id}/1`, status: 'running', directory: expect.stringMatching(/test-1\.1$/) });
  expect((await stage.ok(['status', first.directory])).executions).toMatchObject([
    { id: first.execution, state: 'running' },
  ]);
  expect((await stage.error(['resume', id, '--repeats', '9'])).code).toBe('project_busy');
  expect((await stage.error(['cancel', `${id}/5`])).detail).toContain('has the trials 1 to 4');

  expect((await stage.error(['cancel', `${id}/1.2`])).detail).toContain('is not at its attempt 2');
  expect(await stage.ok(['cancel', `${id}/3`])).toMatchObject({ status: 'unjudged', cause: 'cancelled' });
  expect(await stage.ok(['cancel', first.id])).toMatchObject({ status: 'unjudged', cause: 'cancelled' });
  expect(processesOf(first.execution)).toEqual([]);
  await until('the second trial', () => claude.calls().length === 2);
  await stage.temporal((client) => client.workflow.getHandle(`${id}/trial-2.1`).cancel());

  const summary = await stage.ok(['resume', id]);
  expect(summary).toMatchObject({
    state: 'finished',
    warnings: [expect.stringContaining('(#1, #2, #3) count towards no rate')],
  });
  expect(await statesOf(id)).toEqual([...Array(3).fill('unjudged cancelled'), 'passed passed']);
  expect((await stage.error(['resume', id, '--unjudged'], claude.env)).detail).toContain('no unjudged trial');
  expect((await stage.ok(['cancel', `${id}/4`])).status).toBe('passed');
  expect([claude.attempts(), processesOf(id)]).toEqual([['1.1', '2.1', '4.1'], []]);
});

slowTest('a trial is cancelled while the runtime is down, and its campaign goes on', async () => {
  const claude = shellClaude(stage, '[ $TRIAL = 1 ] && sleep 600; touch solved');
  const { id } = await stage.ok([...campaignArgs(stage, { repeats: 2, name: 'down' }), '--detach'], claude.env);
  await until('the first trial', () => claude.calls().length === 1);
  const { server, worker, supervisor } = await stage.runtime();
  await killNow(supervisor.pid, worker.pid, server.pid);
  expect((await stage.ok(['cancel', `${id}/1`])).cause).toBe('cancelled');
  expect((await stage.ok(['resume', id])).totals).toMatchObject({ passed: 1, unjudged: 1 });
  expect(claude.attempts()).toEqual(['1.1', '2.1']);
});

slowTest(
  'repeats are added and unjudged trials tried again, but a failed one is only ever part of a new campaign',
  async () => {
    const claude = shellClaude(
      stage,
      `touch solved; if [ "$TRIAL.$ATTEMPT" = 1.1 ] && [ -z "$SOUND" ]; then ${REFUSED}; fi`,
    );
    const tests = [
      { ...SOLVE, name: 'easy' },
      { ...SOLVE, name: 'hard', judge: ['sh', '-c', 'echo Not quite.; exit 1'] },
    ];
    const args = campaignArgs(stage, { name: 'mixed', tests, retries: 0 });
    const { campaign, directory } = await stage.ok(args, claude.env);
    expect(await statesOf(campaign)).toEqual(['unjudged authentication', 'failed judge']);
    expect(await stage.ok(['why', campaign])).toMatchObject({
      target: `${campaign}/2`,
      root_cause: { detail: expect.stringContaining('Not quite.') },
      causes: [
        { verdict: 'failed', trials: [`${campaign}/2`] },
        { verdict: 'unjudged', trials: [`${campaign}/1`] },
      ],
    });
    expect((await stage.ok(['why', `${campaign}/1`])).next.at(-1)).toBe(`concorde-e2e resume ${campaign} --unjudged`);

    expect((await stage.error(['resume', campaign, '--repeats', '9', '--budget', '0.5001'], claude.env)).code).toBe(
      'budget_spent',
    );
    const more = await stage.ok(['resume', directory, '--repeats', '2', '--unjudged', '--budget', '100'], claude.env);
    expect(more).toMatchObject({
      campaign,
      repeats: 2,
      state: 'finished',
      totals: { passed: 2, failed: 2, unjudged: 0, retried: 1 },
    });
    expect(claude.attempts()).toEqual(['1.1', '2.1', '1.2', '3.1', '4.1']);
    expect((await stage.error(['resume', campaign, '--repeats', '1'])).detail).toContain('has 2 already');
    expect((await stage.error(['resume', `${campaign}/2`, '--unjudged'])).detail).toContain('is no campaign');
    expect((await trialsOf(campaign, '--status', 'failed')).map(({ id }) => id)).toEqual([
      `${campaign}/2`,
      `${campaign}/4`,
    ]);
    const first = await stage.ok(['why', `${campaign}/1.1`]);
    expect([first.verdict, first.next.join()]).toEqual(['unjudged', expect.not.stringContaining('resume')]);

    const sound = { ...claude.env, SOUND: '1' };
    const again = await stage.ok(['campaign', 'run', '--failed-in', campaign], sound);
    expect([again.campaign === campaign, again.tests]).toEqual([false, [{ name: 'hard', type: 'session' }]]);
    const easy = await stage.ok([...args, '--only', 'easy'], sound);
    expect((await stage.error(['campaign', 'run', '--failed-in', easy.campaign])).code).toBe('nothing_failed');
    expect((await stage.error([...args, '--only', 'esy'])).detail).toContain('It has: "easy", "hard".');
    for (const wrong of [
      ['campaign', 'run'],
      [...args, '--only', 'easy', '--failed-in', campaign],
    ])
      expect((await stage.cli(wrong)).status).toBe(2);

    write(join(again.directory, 'campaign.json'), '');
    expect((await stage.ok(['campaign', 'list', '--limit', '3'])).campaigns).toMatchObject([
      { id: easy.campaign, rate: 1 },
      { id: again.campaign, state: 'unreadable' },
      {
        id: campaign,
        name: 'mixed',
        state: 'finished',
        rate: 0.5,
        started_at: more.started_at,
        arms: [{ passed: 2, failed: 2 }],
      },
    ]);

    write(join(easy.directory, 'trials/1.1.json'), '');
    for (const target of [easy.campaign, `${easy.campaign}/1`, join(stage.env.CONCORDE_E2E_ROOT, easy.campaign)])
      expect(await stage.ok(['why', target])).toMatchObject({
        verdict: 'unjudged',
        detail: expect.stringContaining('trials/1.1.json'),
      });
    expect(await statesOf(easy.campaign)).toEqual(['unjudged record_invalid']);

    rmSync(attemptsIn(directory)[2].directory, { recursive: true });
    expect((await stage.ok(['logs', `${campaign}/2`])).outputs).toMatchObject([
      { name: 'judge: stdout', text: 'Not quite.\n' },
    ]);
  },
);

slowTest('an arm may be the working tree, with its new files, and the checkout stays as it was', async () => {
  const checkout = stage.fresh('concorde');
  cpSync(stage.env.CONCORDE_CHECKOUT, checkout, { recursive: true });
  const installer = join(checkout, 'src/concorde/distribution/install.py');
  write(installer, readFileSync(installer, 'utf8').replace('gate("install")', 'from . import added'));
  write(join(checkout, 'src/concorde/distribution/added.py'), 'import absent\n');
  const state = () =>
    fingerprint(checkout)
      .split('\n')
      .filter((line) => !/^\.\/\.git\/objects\//.test(line));
  const before = state();
  const args = [
    ...campaignArgs(stage, { tests: [ADOPT], arms: [{ concorde: 'working-tree' }] }),
    '--checkout',
    checkout,
  ];

  const [{ commit }] = (await stage.ok([...args, '--dry-run'])).arms;
  const { campaign, arms } = await stage.ok(args);
  expect(arms).toMatchObject([{ name: 'working-tree', commit }]);
  expect((await stage.ok(['why', campaign])).root_cause.detail).toBe("ModuleNotFoundError: No module named 'absent'");
  expect(state()).toEqual(before);
  expect(() => stage.git(checkout, 'cat-file', '-e', commit)).toThrow();

  stage.git(checkout, 'stash', '-qu');
  expect((await stage.ok([...args, '--dry-run'])).arms[0].commit).toBe(stage.git(checkout, 'rev-parse', 'HEAD'));
});

slowTest('a wrong `expect.unchanged` pauses a campaign at its first attempt, before any session', async () => {
  const [scenario, , scenarios] = variant(stage, ({ expect: expected }) => expected.unchanged.push('nowhere'));
  const claude = shellClaude(stage);
  const fields = { tests: [{ type: 'dogfood', scenario, scenarios }], arms: [{}], repeats: 10 };
  const summary = await stage.ok(campaignArgs(stage, fields), claude.env);
  expect(summary).toMatchObject({
    state: 'paused',
    cause: 'invalid_scenario',
    reason: expect.stringContaining('"nowhere"'),
  });
  expect([attemptsIn(summary.directory).length, claude.calls()]).toEqual([1, []]);
});

slowTest(
  "a scenario's trial says what happened, and its clone lacks the Specs and tests that give the answer",
  async () => {
    const checkout = stage.fresh('concorde');
    cpSync(stage.env.CONCORDE_CHECKOUT, checkout, { recursive: true });
    for (const file of [
      'specs/concorde/e2e/dogfood/module.md',
      'specs/concorde/other.md',
      'tests/concorde/e2e/test_dogfood.py',
    ])
      write(join(checkout, file), 'SPOILER');
    stage.git(checkout, 'add', '-A');
    stage.git(checkout, 'commit', '-qm', 'Specs');
    const claude = shellClaude(stage, 'grep -rl SPOILER ../concorde --exclude-dir=.git >"$SEEN"');
    const env = { ...claude.env, SEEN: stage.fresh('seen'), CONCORDE_CHECKOUT: checkout };
    const { campaign } = await stage.ok(['dogfood', 'run', '--repeat', '1', 'scaffold-crash'], env);
    expect(readFileSync(env.SEEN, 'utf8')).toBe('../concorde/specs/concorde/other.md\n');
    expect(await trialsOf(campaign)).toMatchObject([
      { cause: 'no report was written', root_cause: { code: 'no_report' } },
    ]);
    expect((await stage.ok(['dogfood', 'evaluate', `${campaign}/1`], env)).passed).toBe(false);
  },
);
