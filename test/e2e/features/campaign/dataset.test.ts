import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, shellClaude, toyDataset } from '../../../support/campaigns.js';
import { slowTest } from '../../../support/chaos.js';
import { Crashing, VICTIMS } from '../../../support/crash.js';
import { python } from '../../../support/python.js';
import { readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const ARMS = [
  { name: 'weak', concorde: false, model: 'weak' },
  { name: 'strong/2', concorde: false, model: 'strong' },
];
const UNFIT = { FAIL_TO_PASS: ['tests/test_pricing.py::test_absent'] };
const UNFETCHED = { base_commit: '1'.repeat(40) };

slowTest(
  'through a crash, a dataset is validated once before any session, and ends in a table and predictions',
  async () => {
    const instance = toyDataset(stage, { a: {}, b: {}, c: UNFIT, d: { patch: '' }, e: UNFETCHED });
    const fix = write(stage.fresh(), readJson(stage.path('demo__cart-1.json')).patch);
    const peek = {
      type: 'assistant',
      message: { content: [{ type: 'tool_use', name: 'Read', input: { file_path: instance } }] },
    };
    // The weak arm's second trial looks at the answer.
    const claude = shellClaude(
      stage,
      `MORE=',"modelUsage":{"m":{"inputTokens":1000,"outputTokens":50}}'
case "$*" in *strong*) git apply "$FIX" ;; *) [ $TRIAL = 1 ] || { printf '%s\\n' "$PEEK"; git apply "$FIX"; } ;; esac`,
    );
    const env = { ...claude.env, FIX: fix, PEEK: JSON.stringify(peek) };
    const gate = stage.gate('setup');
    const setup = write(stage.fresh(), `#!/bin/sh\n${gate.command}\n`, 0o755);
    const tests = [{ type: 'case', name: 'toys', instance, python, setup }];
    const command = new Crashing(stage, campaignArgs(stage, { tests, arms: ARMS, concurrency: 2, retries: 0 }), env);
    await gate.reached();
    expect(claude.calls()).toEqual([]);
    await command.crash(VICTIMS['all of them with the supervisor'], gate.open);
    const summary = await command.result();

    const [{ instances, left_out, rows }] = summary.datasets;
    expect([instances, left_out.map(({ instance, reason, cause }) => [instance, reason, cause])]).toEqual([
      2,
      [
        ['d', 'unfit', 'invalid_case'],
        ['c', 'unfit', expect.stringMatching(/invalid_case|tests_not_run/)],
        ['e', 'not_validated', 'command_failed'],
      ],
    ]);
    const spent = { total_cost_usd: 1, cost_complete: true, tokens: { input: 2000, output: 100 } };
    expect(rows).toMatchObject([
      { arm: 'weak', resolved: 0, rate: 0, unjudged_instances: 0, flagged: [4], ...spent },
      { arm: 'strong/2', resolved: 2, rate: 1, interval: [expect.closeTo(0.342, 3), 1], flagged: [], ...spent },
    ]);
    expect(summary.comparisons).toMatchObject([{ p: 0.5, tests: [], instances: { paired: 2, better: 2, worse: 0 } }]);
    expect(summary.warnings.join('\n')).toMatch(
      /network failed while toys was validated.*: e\.\n.*weak were flagged: #4/,
    );

    const parts = readdirSync(stage.executionFile(summary.campaign, 'parts'));
    expect(parts.filter((name) => name.startsWith('validate'))).toHaveLength(3);
    const steps = attemptsIn(summary.directory).flatMap(({ parts }) => parts.map(({ step }) => step));
    expect([steps.includes('grade'), steps.includes('validate')]).toEqual([true, false]);

    const predictionsOf = ({ predictions: [file] }) => readLines(file).map((line) => JSON.parse(line));
    const predicted = (model_name_or_path, model_patch) =>
      ['a', 'b'].map((instance_id) => ({ instance_id, model_name_or_path, model_patch }));
    expect(rows.map(predictionsOf)).toEqual([
      predicted('weak', ''),
      predicted('strong/2', expect.stringContaining('+++ b/cart/pricing.py')),
    ]);

    const { status, json } = await stage.cli(['resume', summary.campaign, '--fail-under', '0.5']);
    expect([status, json.gate.failures]).toEqual([3, ['toys with weak resolved 0 of 2, under 0.5.']]);
    const [page, markdown] = [`${stage.fresh()}.html`, `${stage.fresh()}.md`];
    await stage.ok(['report', summary.campaign, '--out', page, '--markdown', markdown]);
    expect(readFileSync(markdown, 'utf8')).toMatch(
      /\| weak \| 0 of 2 \| 0\\\.0% \| 0% to 66% \| 0 \| 1 \|.*- e is not validated/s,
    );
    expect(readFileSync(page, 'utf8')).toMatch(
      /toys: 2 of 5 instances are valid.*<td>2 of 2<\/td>.*Left out: c is unfit/s,
    );

    const { json: more, stderr } = await stage.cli(['resume', summary.campaign, '--repeats', '2'], env);
    expect(stderr).toMatch(/Left out: c is unfit/);
    expect(stderr).toMatch(/strong\/2 +2 of 2 +100\.0% +34% to 100% +0 +0 +\$2\.00 +4,200/);
    expect(more.datasets[0].rows[1]).toMatchObject({
      resolved: 2,
      trials: { passed: 4 },
      predictions: [rows[1].predictions[0], expect.stringMatching(/\.2\.jsonl$/)],
    });
  },
);

slowTest('a case that two tests name is validated once, and can be judged again', async () => {
  const instance = toyDataset(stage, { a: {}, b: {} });
  const tests = [
    { type: 'case', instance, python, id: 'a' },
    { type: 'case', instance, python, id: ['a'], name: 'listed' },
  ];
  const summary = await stage.ok(campaignArgs(stage, { tests, concurrency: 2 }), shellClaude(stage).env);
  expect(readdirSync(stage.executionFile(summary.campaign, 'parts')).sort()).toEqual([
    'fetch-1.1',
    'trial-1.1',
    'trial-2.1',
    'validate-1.1',
  ]);
  expect(await stage.ok(['campaign', 'rejudge', summary.campaign])).toMatchObject({
    rejudged: 2,
    changed: [],
    tests: [{ name: 'a' }, { name: 'listed: a', dataset: 'listed', instance: 'a' }],
    datasets: [{ instances: 1, rows: [{ resolved: 0, trials: { failed: 1 } }] }],
  });
});

slowTest('a fetch that fails is tried again, and too many such failures stop the campaign unpaid', async () => {
  const claude = shellClaude(stage);
  const tests = [{ type: 'case', instance: toyDataset(stage, { a: {}, e: UNFETCHED }), python }];
  const cli = stage.start(campaignArgs(stage, { tests, concurrency: 2, retries: 1, pause_after: 1 }), claude.env);
  const [id, { json }] = [await cli.id(), await cli.done];
  expect(json.error).toMatchObject({
    code: 'invalid_case',
    detail: expect.stringMatching(/could not be validated.*Nothing was paid for/),
    left_out: [{ instance: 'e', reason: 'not_validated' }],
  });
  expect([readdirSync(stage.executionFile(id, 'parts')), claude.calls()]).toEqual([
    expect.arrayContaining(['fetch-2.2']),
    [],
  ]);
});

const plan = (tests, ...more) => [...campaignArgs(stage, { tests, arms: ARMS }), '--dry-run', ...more];

test('`case list` shows the sample that a campaign would run', async () => {
  const other = { repo: 'demo/other' };
  const instance = toyDataset(stage, { x1: {}, x2: {}, x3: {}, x4: other, y1: {}, y2: { test_patch: '' } });
  const listed = await stage.ok([
    'case',
    'list',
    instance,
    '--id',
    'x*',
    '--repo',
    'demo/cart',
    '--sample',
    '2',
    '--seed',
    '7',
  ]);
  const ids = listed.instances.map(({ id }) => id);
  expect([listed.total, ids]).toEqual([6, Array(2).fill(expect.stringMatching(/^x[1-3]$/))]);
  const sample = { type: 'case', instance, id: 'x*', repos: 'demo/cart', sample: 2, seed: 7 };
  const planned = await stage.ok(plan([sample]));
  expect([planned.trials, planned.tests.map((one) => one.instance)]).toEqual([4, ids]);

  expect((await stage.ok(['case', 'list', instance])).unusable).toMatchObject([{ id: 'y2' }]);
  expect(await stage.ok(plan([sample, { type: 'case', instance, name: 'all' }], '--only', 'all'))).toMatchObject({
    trials: 10,
    left_out: [{ dataset: 'all', instance: 'y2', reason: 'unfit', detail: expect.stringContaining('test_patch') }],
  });
});

test.each([
  [{ id: ['a', 'z*'] }, /tests\[0\]: .* it has no instance "z\*"/],
  [{ sample: 3 }, /a sample of 3 is more than the 2/],
  [{ seed: 1 }, /it has a `seed`, and no `sample`/],
  [{ id: [] }, /tests\[0\]\.id: /],
  [{ id: ['b'] }, /b cannot be used: it has no `problem_statement`/],
])('a dataset with %j is refused', async (fields, detail) => {
  const instance = toyDataset(stage, { a: {}, b: { problem_statement: '' } });
  expect(await stage.error(plan([{ type: 'case', instance, ...fields }]))).toMatchObject({
    code: 'invalid_campaign',
    detail: expect.stringMatching(detail),
  });
});
