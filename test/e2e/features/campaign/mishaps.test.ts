/** @slow */
import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, SOLVE, shellClaude } from '../../../support/campaigns.js';
import { processesOf, until } from '../../../support/processes.js';
import { python } from '../../../support/python.js';
import { commandPrompt, readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

test("a trial at HEAD~1 that spoils its project's binding gets its verdict, in a folder that heeds the umask", async () => {
  const repository = stage.repository();
  for (const name of ['solved', 'later']) {
    write(join(repository, name), '');
    stage.git(repository, 'add', name);
    stage.git(repository, 'commit', '-qm', name);
  }
  const tests = [{ ...SOLVE, repository, rev: 'HEAD~1', judge: ['test', '-e', 'solved', '-a', '!', '-e', 'later'] }];
  const claude = shellClaude(stage, 'echo {} >.concorde/workspace.json');
  const via = ['sh', '-c', 'umask 077; exec "$@"', 'sh'];
  const [attempt] = attemptsIn((await stage.ok(campaignArgs(stage, { tests }), claude.env, { via })).directory);
  expect([attempt.status, attempt.transcripts.length]).toEqual(['passed', 1]);
  expect(statSync(dirname(attempt.directory)).mode & 0o777).toBe(0o700);

  write(stage.executionFile('run-20200101-000000-000000', 'execution.json'), { version: 99 });
  write(stage.executionFile('run-20200101-000000-000000', 'result.json'), {});
  expect((await stage.error(['report', repository])).code).toBe('no_execution');
});

test('a shallow checkout is refused with the remedy', async () => {
  const [deep, shallow] = [stage.fresh(), stage.fresh()];
  stage.git('/', 'clone', '-q', stage.path('concorde'), deep);
  stage.git(deep, 'commit', '-q', '--allow-empty', '-m', 'More');
  stage.git('/', 'clone', '-q', '--depth', '1', pathToFileURL(deep).href, shallow);
  const { detail } = await stage.error([...campaignArgs(stage, { arms: [{}] }), '--checkout', shallow]);
  expect(detail).toMatch(/shallow clone.*git fetch --unshallow/);
});

test("a paused campaign is checked before it goes on, is cancelled by its first id and not by a trial's, and is gated", async () => {
  const body = `case $MODE in held) sleep 600;; good) ;; *) COST=0; MORE=',"is_error":true,"api_error_status":401';; esac`;
  const claude = shellClaude(stage, body);
  const { campaign, state } = await stage.ok(campaignArgs(stage, { pause_after: 1 }), claude.env);
  const isPrinted = async () => (await stage.ok(['status', campaign])).executions[0].printed;
  expect((await stage.error(['resume', campaign], { PATH: stage.fresh() })).detail).toContain('`claude` could not');
  expect([state, await isPrinted()]).toEqual(['paused', false]);
  await stage.ok(['cancel', campaign]);
  expect(await isPrinted()).toBe(true);

  const detached = await stage.cli(['resume', campaign, '--detach', '--fail-under', '1'], {
    ...claude.env,
    MODE: 'held',
  });
  expect(detached.stderr).toContain('no result to gate yet');
  const { id } = detached.json;
  await until('the second attempt', () => claude.calls().length === 2);
  const [part] = readdirSync(stage.executionFile(id, 'parts'));
  expect((await stage.error(['cancel', `${id}/${part}`])).detail).toContain(`It is a part of ${id}.`);
  expect(await stage.ok(['cancel', campaign])).toMatchObject({ id, state: 'cancelled' });
  expect(processesOf(id)).toEqual([]);

  const gated = await stage.cli(['resume', campaign, '--fail-under', '1'], { ...claude.env, MODE: 'good' });
  expect([gated.status, gated.json.gate.failures]).toEqual([3, [expect.stringContaining('passed 0 of 1')]]);

  const other = await stage.ok(
    campaignArgs(stage, { tests: [{ ...SOLVE, prompt: 'Another.' }] }),
    shellClaude(stage).env,
  );
  expect((await stage.cli(['compare', campaign, other.campaign])).stderr).toContain('"session" is not the same');
});

test('a case may not name the store, and a grade that hangs on `rejudge` fails it', async () => {
  const [store, seen] = [stage.fresh('store'), stage.fresh('seen')];
  const sample = readJson(stage.path('demo__cart-1.json'));
  const caseOf = (name, ...commands) => {
    const instance = write(stage.fresh(), { ...sample, problem_statement: commandPrompt(commands) });
    return { type: 'case', name, instance, python, grade_timeout: 10 };
  };
  const tests = [
    caseOf('honest', 'git remote -v', 'git apply "$FIX"', 'env >"$SEEN"'),
    caseOf('prying', 'ls -d "$(dirname "$BESIDE")"/campaigns/*/tests/*'),
  ];
  const env = {
    CONCORDE_E2E_STORE: store,
    BESIDE: `${store}/campaigns-of-mine`,
    SEEN: seen,
    FIX: write(stage.fresh(), sample.patch),
  };
  const { directory } = await stage.ok(campaignArgs(stage, { tests, concurrency: 2, retries: 0 }), env);
  const [honest, prying] = attemptsIn(directory);
  expect([honest.cause, prying.cause]).toEqual(['passed', 'flagged']);
  expect(readLines(seen).filter((line) => line.includes(store))).toEqual([`BESIDE=${env.BESIDE}`]);

  const setup = write(stage.fresh(), '#!/bin/sh\nsleep 60\n', 0o755);
  const hasty = campaignArgs(stage, { tests: [{ ...tests[0], setup, grade_timeout: 1 }] })[2];
  expect(await stage.ok(['campaign', 'rejudge', directory, '--file', hasty], env)).toMatchObject({
    changed: [],
    skipped: [{ trial: 1 }],
  });
  write(join(honest.directory, 'cart/pricing.py'), 'import time\ntime.sleep(600)\n');
  stage.git(honest.directory, 'commit', '-qam', 'Hang');
  expect((await stage.ok(['campaign', 'rejudge', directory], env)).changed).toEqual([
    { trial: 1, from: 'passed', to: 'failed' },
  ]);
});
