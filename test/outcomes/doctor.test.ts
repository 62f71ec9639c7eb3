import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { slowTest } from '../support/chaos.js';
import { write } from '../support/stage.js';
import { useStage } from '../support/use-stage.js';

const stage = useStage();

const failures = ({ checks }) =>
  Object.fromEntries(
    checks.filter(({ passed }) => !passed).map(({ check, detail, remedy }) => [check, `${detail} ${remedy}`]),
  );

test('a sound machine passes every check, with no paid run and no project left', async () => {
  const journal = stage.journal();
  const report = await stage.ok(['doctor', '--deep'], journal.env);
  expect([failures(report), report.passed, report.checks.length]).toEqual([{}, true, 23]);
  expect([journal.count('run'), existsSync(stage.env.CONCORDE_E2E_ROOT)]).toEqual([0, false]);
});

test('each failure comes with its remedy', async () => {
  const env = {
    ...stage.program('claude', '#!/bin/sh\necho 1.0.3\n'),
    GIT_CONFIG_GLOBAL: write(stage.fresh(), '[user]\nuseConfigOnly = true\n'),
    CONCORDE_MODEL_MAP: stage.fresh(),
    CONCORDE_E2E_ROOT: `${write(stage.fresh(), '')}/root`,
  };
  expect(failures(await stage.ok(['doctor', '--deep'], env))).toEqual({
    git_identity: expect.stringContaining('git config'),
    claude: expect.stringMatching(/1\.0\.3, older.*npm install/),
    claude_login: expect.stringContaining('claude auth login'),
    workers: expect.stringContaining('model map'),
    root: expect.stringMatching(/is no directory.*CONCORDE_E2E_ROOT/),
  });
});

slowTest('a drift of Concorde is named', async () => {
  const checkout = stage.fresh('checkout');
  stage.git(stage.dir, 'clone', '-q', stage.path('concorde'), checkout);
  execFileSync('sed', ['-i', 's/"host_pid"/"runner_pid"/', `${checkout}/src/concorde/execution/runner.py`]);
  execFileSync('python3', ['scripts/concorde.py', 'build'], { cwd: checkout, env: stage.env });
  expect(failures(await stage.ok(['doctor', '--deep', '--checkout', checkout]))).toMatchObject({
    run_store: expect.stringMatching(/status\.json.*changed its fields.*drifted/),
  });
});
