import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { slowTest } from '../../../support/chaos.js';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { claudeWorkers, fastPi, fastPiRounds, workersApi } from '../../../support/workers.js';

const stage = useStage();

const failures = ({ checks }) =>
  Object.fromEntries(
    checks.filter(({ passed }) => !passed).map(({ check, detail, remedy }) => [check, `${detail} ${remedy}`]),
  );

test('a sound machine passes every check, and leaves no project', async () => {
  const report = await stage.ok(['doctor', '--deep']);
  expect([failures(report), report.passed, report.checks.length]).toEqual([{}, true, 25]);
  expect(existsSync(stage.env.CONCORDE_E2E_ROOT)).toBe(false);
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

const workerCheck = ({ checks }) => checks.find(({ check }) => check === 'worker');

slowTest.each(['pi', 'claude'])("the real %s runs on the scripted model, and never on the user's", async (backend) => {
  let requests = 0;
  const count = () => {
    requests += 1;
    return 401;
  };
  const report = await withFaultyApi(stage, count, (api) =>
    stage.ok(['doctor', '--deep'], {
      ...api,
      ...workersApi(stage, api.ANTHROPIC_BASE_URL),
      ...(backend === 'claude' && claudeWorkers(stage)),
    }),
  );
  expect([failures(report), requests]).toEqual([{}, 0]);
  expect(workerCheck(report).detail).toMatch(new RegExp(`^${backend} ran 1 round`));
});

slowTest("the worker gets none of the user's keys, and its failure is named", async () => {
  const pi = fastPi(stage, { crash: 'The extension is broken.' });
  const keys = { ANTHROPIC_API_KEY: 'users-own-1', OPENAI_API_KEY: 'users-own-2' };
  const report = await stage.ok(['doctor', '--deep'], { ...pi, ...keys });
  expect(failures(report)).toEqual({ worker: expect.stringMatching(/pi_failed.*The extension is broken/s) });
  expect(fastPiRounds(pi).map(({ env }) => JSON.stringify(env))).toEqual([expect.not.stringContaining('users-own')]);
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
