/** @slow */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, SOLVE, shellClaude } from '../../../support/campaigns.js';
import { beforeValidation, prepareForOwners, tinyLive } from '../../../support/owners.js';
import { ADOPT, oneTrial } from '../../../support/plant.js';
import { python } from '../../../support/python.js';
import { commandPrompt, readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { fastPi } from '../../../support/workers.js';

const stage = useStage();

test('`rejudge` runs a judge as the trial did', async () => {
  const judge = [process.execPath, '-e', 'process.exit(process.env.PWD === process.cwd() ? 0 : 1)'];
  const { campaign, totals } = await stage.ok(
    campaignArgs(stage, { tests: [{ ...SOLVE, judge }] }),
    shellClaude(stage).env,
  );
  expect(totals.passed).toBe(1);
  expect(await stage.ok(['campaign', 'rejudge', campaign], { PWD: '/' })).toMatchObject({ rejudged: 1, changed: [] });
});

test('a workflow with problems fails the gate, and `rejudge` can allow them and add a judge', async () => {
  const gate = stage.gate('code_to_spec', 'fail');
  const fileOf = (fields) => campaignArgs(stage, { tests: [{ ...ADOPT, ...fields }], arms: [{}] })[2];
  const { status, json } = await stage.cli(['campaign', 'run', fileOf({}), '--fail-under', '1']).finally(gate.open);
  expect([status, json.totals.failed]).toEqual([3, 1]);
  const again = async (fields) => {
    await stage.ok(['campaign', 'rejudge', json.campaign, '--file', fileOf(fields)]);
    const [{ cause, rootCause }] = attemptsIn(json.directory);
    return [cause, rootCause?.code];
  };
  expect(await again({ allow_problems: true })).toEqual(['passed', undefined]);
  expect(await again({ allow_problems: true, judge: ['false'] })).toEqual(['judge', 'judge']);
  expect(await again({})).toEqual([expect.stringMatching(/^describe:/), 'gate_failed']);
});

test('a copy of an owners folder whose case ended in an error is unjudged, and fails the gate', async () => {
  const { project, worktree } = await prepareForOwners(stage);
  beforeValidation(worktree, 'exit 9');
  const { record } = await stage.error(['owners', project, '--grace', '0'], tinyLive(stage));
  const copy = stage.fresh('copy');
  cpSync(join(record, '..'), copy, { recursive: true });
  for (const folder of [copy, join(record, '..')]) {
    const { status, json } = await stage.cli(['report', folder, '--out', stage.fresh(), '--fail-under', '1']);
    expect([status, json.status]).toEqual([3, 'unjudged']);
  }
});

test.each([
  ['touch solved', 'passed'],
  ['true', 'failed'],
])('a session that runs `%s` and then meets its timeout is judged: %s', async (command, status) => {
  const args = campaignArgs(stage, { limits: { timeout: 2 } });
  const { directory } = await stage.ok(args, shellClaude(stage, `${command}; sleep 600`).env);
  expect(attemptsIn(directory)).toMatchObject([{ status, checks: [{ check: 'judge' }] }]);
});

function caseTest(...commands) {
  const sample = readJson(stage.path('demo__cart-1.json'));
  const instance = write(stage.fresh(), { ...sample, problem_statement: commandPrompt(commands) });
  return { test: { type: 'case', instance, python, via: 'driver' }, env: { FIX: write(stage.fresh(), sample.patch) } };
}

test("a case's session that reads Concorde's receipt, mends the bug and meets its timeout is graded", async () => {
  const steps = caseTest('cat .concorde/install.json', 'git apply "$FIX" && git commit -qam Mend', 'sleep 600');
  const attempt = await oneTrial(stage, { ...steps, limits: { timeout: 30 } });
  expect(attempt).toMatchObject({ status: 'passed', checks: [{ check: 'fail_to_pass' }, { check: 'pass_to_pass' }] });
  const receipt = JSON.stringify(readJson(join(attempt.directory, '.concorde/install.json')));
  expect(receipt).toContain(JSON.stringify(stage.home).slice(1, -1));
}, 240_000);

test("a scenario whose workers use up the test's limit is evaluated as it stands", async () => {
  const test = { type: 'dogfood', scenario: 'scaffold-crash' };
  const attempt = await oneTrial(stage, { test, env: fastPi(stage, { cost: 5 }), limits: { max_total_cost: 1 } });
  expect([attempt.status, attempt.checks.length]).toEqual(['failed', 5]);
});

test("a case that uses up its share of tokens during the repair is the campaign's stop, with all its workers", async () => {
  const { test } = caseTest('true');
  const env = fastPi(stage, { operation: 'spec_panel', cost: 0, tokens: 1000 });
  // The adoption's own panel uses 6,000.
  const { json } = await stage.cli(campaignArgs(stage, { tests: [test], arms: [{}], budget: { tokens: 7000 } }), env);
  expect(json.state).toBe('stopped');
  const [attempt] = attemptsIn(json.directory);
  expect(attempt).toMatchObject({ status: 'unjudged', cause: 'budget', detail: expect.stringContaining('tokens') });
  expect(attempt.workers.map(({ operation }) => operation)).toContain('survey');
});
