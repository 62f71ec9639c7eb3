// A user whose global Git settings would each break a repository of ours.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from '@jest/globals';
import { attemptsIn, campaignArgs, SOLVE } from '../../support/campaigns.js';
import { FIX, toyCase } from '../../support/cases.js';
import { slowTest } from '../../support/chaos.js';
import { python } from '../../support/python.js';
import { commandPrompt, write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

function awkwardUser() {
  const template = stage.fresh('template');
  const trace = stage.fresh('hook-ran');
  for (const hook of ['pre-commit', 'post-checkout', 'pre-merge-commit', 'reference-transaction'])
    write(join(template, 'hooks', hook), '#!/bin/sh\ntouch "$HOOK_TRACE"\nexit 1\n', 0o755);
  write(join(template, 'info/exclude'), '*.md\n');
  const config = write(stage.fresh('gitconfig'), readFileSync(stage.env.GIT_CONFIG_GLOBAL));
  const settings = {
    'commit.gpgSign': 'true',
    'tag.gpgSign': 'true',
    'gpg.program': 'false',
    'merge.verifySignatures': 'true',
    'core.hooksPath': join(template, 'hooks'),
    'init.templateDir': template,
    'init.defaultObjectFormat': 'sha256',
    'init.defaultBranch': 'trunk',
    'safe.bareRepository': 'explicit',
    'clone.rejectShallow': 'true',
    'core.excludesFile': write(stage.fresh('ignore'), 'specs\n*.json\n'),
    'core.attributesFile': write(stage.fresh('attributes'), '* text eol=crlf\n'),
    'core.autocrlf': 'true',
    'core.safecrlf': 'true',
    'core.symlinks': 'false',
  };
  for (const setting of Object.entries(settings)) stage.git(stage.dir, 'config', '--file', config, ...setting);
  const env = { GIT_CONFIG_GLOBAL: config, GIT_DEFAULT_HASH: 'sha256', HOOK_TRACE: trace };
  return { env, ranHook: () => existsSync(trace) };
}

slowTest('`prepare` works, and so do the commits of Concorde in the task worktree', async () => {
  const { env, ranHook } = awkwardUser();
  const { project, worktree, warnings } = await stage.ok(stage.prepareArgs(), env);
  expect(warnings.join()).toMatch(/`\*\.json`.*`specs`/);
  expect(readFileSync(join(worktree, '.concorde/bin/concorde'), 'utf8')).not.toContain('\r');
  const { status, steps } = await stage.ok(['run', project, '--via', 'driver'], env);
  expect([status, steps.at(-1).key, ranHook()]).toEqual(['ok', 'delivery', false]);
  expect(stage.git(worktree, 'diff', '--name-only', '--diff-filter=A', 'main', 'HEAD')).toMatch(/^specs\//m);
});

slowTest('`doctor --deep` passes', async () => {
  const { checks } = await stage.ok(['doctor', '--deep'], awkwardUser().env);
  expect([checks.filter(({ passed }) => !passed), checks.at(-1).check]).toEqual([[], 'task_close']);
});

slowTest("a grade in the user's own repository runs no hook, and tests the files as they are committed", async () => {
  const { env, ranHook } = awkwardUser();
  const base = { 'conftest.py': 'assert b"\\r" not in open("calc.py", "rb").read()\n' };
  const toy = toyCase(stage, python, { base });
  toy.commit(FIX);
  expect([(await stage.ok(toy.args(), env)).resolved, ranHook()]).toEqual([true, false]);
});

slowTest(
  'each kind of trial passes, with Concorde and without',
  async () => {
    const { env, ranHook } = awkwardUser();
    const cart = { repository: 'demo/cart', rev: 'v1.0.0' };
    const prompt = commandPrompt(['git commit -q --allow-empty -m Work && git tag done && touch solved']);
    const tests = [
      { type: 'dogfood', scenario: 'scaffold-crash' },
      { type: 'case', instance: stage.path('demo__cart-1.json'), python, via: 'driver' },
      { ...SOLVE, ...cart, name: 'sample', prompt },
      { ...SOLVE, name: 'empty', prompt },
    ];
    const fields = { tests, arms: [{}, { concorde: false }], retries: 0 };
    const attempts = attemptsIn((await stage.ok(campaignArgs(stage, fields), env)).directory);
    expect(attempts.map(({ status, detail }) => status === 'passed' || detail)).toEqual(Array(7).fill(true));
    expect(ranHook()).toBe(false);
  },
  400_000,
);

slowTest('a project that does use SHA-256 can be tested', async () => {
  const source = dirname(write(join(stage.fresh('source'), 'solved'), ''));
  stage.git(source, 'init', '-q', '-b', 'main', '--object-format=sha256');
  stage.git(source, 'add', '-A');
  stage.git(source, 'commit', '-qm', 'First');
  const tests = [{ ...SOLVE, repository: source, rev: 'main' }];
  const { totals } = await stage.ok(campaignArgs(stage, { tests, arms: [{}, { concorde: false }], retries: 0 }));
  expect(totals.passed).toBe(2);
});
