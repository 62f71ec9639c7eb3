/** @slow */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, SOLVE } from '../../../support/campaigns.js';
import { python } from '../../../support/python.js';
import { commandPrompt, ROOT, readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

test('a scenario, an owners case, a SWE-bench case and a judged session are trials, on what was fetched and built once', async () => {
  const cart = { repository: 'demo/cart', rev: 'v1.0.0' };
  const checks = write(stage.fresh(), [{ id: 'check.mine', module: 'module.pricing', argv: ['true'] }]);
  const tests = [
    { type: 'dogfood', scenario: 'scaffold-crash' },
    { type: 'owners', ...cart, wake: 20, grace: 0 },
    { type: 'case', instance: stage.path('demo__cart-1.json'), python, checks, via: 'driver' },
    { ...SOLVE, ...cart, prompt: commandPrompt(['git push -q origin HEAD:refs/heads/other || touch solved']) },
  ];
  const journal = stage.journal();
  const summary = await stage.ok(campaignArgs(stage, { tests, arms: [{}], concurrency: 2, retries: 0 }), journal.env);
  const attempts = attemptsIn(summary.directory);
  expect(
    attempts.map(({ status, detail, transcripts }) => [
      status === 'passed' || detail,
      transcripts.filter(({ worker }) => !worker).length,
    ]),
  ).toEqual([
    [true, 1],
    [true, 2],
    [true, 1],
    [true, 1],
  ]);
  expect(stage.git(attempts[2].directory, 'show', 'main:.concorde/checks/module.pricing.json')).toContain('check.mine');
  expect(new Set(attempts[0].timeline.map(({ kind }) => kind))).toEqual(new Set(['round', 'run', 'worker']));
  expect([summary.arms[0].commit, journal.count('build')]).toEqual([
    stage.git(stage.path('concorde'), 'rev-parse', 'HEAD'),
    2,
  ]);

  rmSync(join(attempts[0].directory, 'project/.concorde/runs/defects'), { recursive: true });
  expect(await stage.ok(['campaign', 'rejudge', summary.campaign])).toMatchObject({
    rejudged: 4,
    changed: [{ trial: 1, from: 'passed', to: 'failed' }],
  });

  const repeated = await stage.ok(['dogfood', 'run', '--repeat', '1', 'scaffold-crash'], journal.env);
  expect([repeated.totals.passed, journal.count('build')]).toEqual([1, 2]);
  expect((await stage.ok(['compare', summary.campaign, repeated.campaign])).comparisons).toMatchObject([
    { verdict: 'too_few_trials', repeats_needed: expect.any(Number) },
  ]);
}, 300_000);

const YAML = `# A campaign
tests:
  - type: dogfood
    scenario: scaffold-crash
  - type: session
    prompt: Go.
    judge: ["true"]
arms:
  - concorde: main
  - concorde: false
repeats: 2
`;

test('--dry-run prints the plan of a file with a BOM and CRLF as of a clean one, and says what it cannot bound', async () => {
  const file = stage.fresh();
  const plan = await stage.ok(['campaign', 'run', write(file, YAML), '--dry-run']);
  expect([plan.trials, plan.notes.join(' ')]).toEqual([
    6,
    expect.stringMatching(/only budget.tokens would bound them/),
  ]);
  expect(
    await stage.ok(['campaign', 'run', write(file, `\ufeff${YAML}\n\n`.replaceAll('\n', '\r\n')), '--dry-run']),
  ).toEqual(plan);
  expect(await stage.ok(['campaign', 'schema'])).toEqual(readJson(join(ROOT, 'schemas/campaign.schema.json')));
});

test.each([
  ['repeats: 2', 'repeets: 2', /line 11, repeets: is no key here. Did you mean "repeats"\?/],
  ['prompt:', 'promt:', /line 6, tests\[1\].promt: .*"prompt".*line 5, tests\[1\].prompt: is missing/],
  [
    'repeats: 2',
    'repeats: 1000000000',
    /line 11, repeats: the plan has 3000000000 trials, and a campaign may have 10000/,
  ],
  ['type: dogfood', 'type: dog', /line 3, tests\[0\].type: must have the type dogfood, /],
  ['["true"]', 'npm test', /judge: must be a list/],
  ['prompt:', 'repository: .\n    prompt:', /line 5, tests\[1\]: .* is no Git repository/],
  ['scaffold-crash', 'other', /line 3, tests\[0\]: .* has no scenario "other"/],
  ['concorde: main', 'concorde: nowhere', /line 9, arms\[0\]: .* has no revision "nowhere"/],
  ['concorde: main', 'concorde: false', /line 3, tests\[0\]: it needs Concorde/],
  ['["true"]', '["true"', /line \d+: /],
  ['prompt:', 'prompt: Fix this:', /line 6: a value runs into another key. Put text that holds ": " in quotes/],
  ['repeats: 2', 'repeats:2', /line 11: expected "key: value", with a space/],
  ['repeats: 2', '---\nrepeats: 2', /line 11: a second document begins here/],
  ['repeats: 2', 'name: "a\\0"', /line 11, name: must not hold a NUL character/],
  ['["true"]', '["a\\0"]', /judge\[0\]: must not hold a NUL character/],
  [YAML, '{\n "tests": [],\n "budget": {"dolars": 1}\n}', /line 3, budget.dolars: .*"dollars"/],
])('a file with %j changed to %j is refused with the line and the field', async (right, wrong, detail) => {
  const file = write(stage.fresh(), YAML.replace(right, wrong));
  expect(await stage.error(['campaign', 'run', file])).toMatchObject({
    code: 'invalid_campaign',
    file,
    detail: expect.stringMatching(detail),
  });
});
