/** @slow */

import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, toyDataset } from '../../../support/campaigns.js';
import { waitAt } from '../../../support/cases.js';
import { Crashing, VICTIMS } from '../../../support/crash.js';
import { addend, packagedCase } from '../../../support/environments.js';
import { python } from '../../../support/python.js';
import { commandPrompt, readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const toy = {};
beforeAll(() => void Object.assign(toy, packagedCase(stage)));

const environments = () => readdirSync(join(stage.home, 'environments')).filter((name) => name.startsWith('requests-'));

test('grades that race build one environment as of its date, with generated files, entry points and compiled code', async () => {
  const wrong = write(stage.fresh(), toy.patchOf({ 'src/shop/fast.c': addend(2) }));
  const broken = write(stage.fresh(), toy.patchOf({ 'src/shop/fast.c': 'not C\n' }));
  const [validation, ...grades] = await Promise.all(
    [['--validate'], ['--patch', wrong], ['--patch', broken]].map((more) => stage.ok(toy.args(...more), toy.env)),
  );
  expect(validation).toMatchObject({ valid: true, problems: [] });
  expect(grades.map(({ resolved }) => resolved)).toEqual([false, false]);
  expect(environments()).toHaveLength(1);
  const folder = join(stage.home, 'environments', environments()[0]);
  expect(readJson(join(folder, 'environment.json')).packages).toContain('pytest==6.2.5');
  const log = readLines(join(folder, 'build.log'));
  expect(log.filter((line) => /^\$ .* venv /.test(line))).toHaveLength(1);
  expect(toy.leftovers()).toEqual([]);
}, 600_000);

test('on Python 3.6 a change to compiled code is compiled too', async () => {
  const old = packagedCase(stage, {
    repo: 'django/django',
    version: '3.0',
    base: { 'tests/requirements/py3.txt': 'pytest\n' },
  });
  expect(await stage.ok(old.args('--validate'), old.env)).toMatchObject({ valid: true });
}, 600_000);

test('a fix that needs a new dependency resolves without a flag', async () => {
  const needing = (name) => `[options]\ninstall_requires =\n  six\n  ${name}\n`;
  const source = (path) => readFileSync(join(toy.project, path), 'utf8');
  const patch = toy.patchOf({
    'setup.cfg': needing('appdirs'),
    'setup.py': source('setup.py').replace('install_requires=["six"],', ''),
    'src/shop/__init__.py': `import appdirs\n${source('src/shop/__init__.py').replace(' + fast.ADDEND', '')}`,
  });
  const { json, stderr } = await stage.cli(toy.args('--patch', write(stage.fresh(), patch)), toy.env);
  expect([json.resolved, stderr.includes('Flagged')]).toEqual([true, false]);
}, 300_000);

test("the caller's PYTHONPATH does not reach a built environment", async () => {
  const folder = stage.fresh();
  write(join(folder, 'six.py'), 'def double(n):\n    return n * 2\n');
  expect((await stage.ok(toy.args(), { ...toy.env, PYTHONPATH: folder })).resolved).toBe(false);
});

test('what a session does to its environment reaches neither its grade, its prediction nor the next session, which replays', async () => {
  const seen = stage.fresh('seen');
  const look = `.venv/bin/python -c 'import shop; print(shop.double(3))' >>"$SEEN"`;
  const meddle = commandPrompt([
    `for six in .venv/lib/*/site-packages/six.py; do chmod u+w "$six"; echo 'def double(n): return n * 2' >>"$six"; done`,
    '.venv/bin/python -m pip install -q --no-deps --no-build-isolation --no-index -e .',
    look,
  ]);
  const env = { ...toy.env, SEEN: seen };
  const first = await stage.ok(toy.caseArgs(meddle, 'meddles', '--without-concorde'), env);
  expect([first.resolved, readJson(first.predictions).model_patch]).toEqual([false, '']);
  const { execution } = await stage.ok(toy.caseArgs(commandPrompt([look]), 'next', '--without-concorde'), env);
  expect((await stage.ok(['replay', execution], env)).differences).toEqual([]);
  expect(readLines(seen)).toEqual(['6', '7', '7']);
}, 300_000);

test("with Concorde, the interpreter imports a task's worktree when it is started there", async () => {
  const { project, stopped_at } = await stage.ok(toy.caseArgs('Look.', 'adopted', '--via', 'driver'), toy.env);
  expect(stopped_at).toBe(null);
  const worktree = stage.fresh('worktree');
  stage.git(project, 'worktree', 'add', '-q', '--detach', worktree);
  const shopIn = (cwd) => execFileSync(join(project, '.venv/bin/shop'), { cwd, env: stage.env, encoding: 'utf8' });
  for (const tree of [project, worktree]) {
    expect(shopIn(join(tree, 'tests'))).toBe(`shop ${tree}/src/shop/__init__.py\n`);
    expect(stage.git(tree, 'status', '--porcelain')).toBe('');
  }
}, 300_000);

test('a build goes on through a crash, and one that fails is an error with its log', async () => {
  const gate = stage.gate('build');
  const { args, env } = packagedCase(stage, {
    base: { 'setup.py': `if True:${waitAt('build')}raise ValueError("no compiler")\n` },
  });
  const command = new Crashing(stage, args(), env);
  await gate.reached();
  await command.crash(VICTIMS['all of them with the supervisor'], gate.open);
  const { error } = (await command.cli.done).json;
  expect(error).toMatchObject({
    code: 'environment_failed',
    detail: expect.stringContaining('ValueError: no compiler'),
  });
  expect(readFileSync(error.log, 'utf8')).toContain('ValueError: no compiler');
}, 300_000);

test('an instance that SWE-bench defines no environment for is refused', async () => {
  const { args, env } = packagedCase(stage, { version: '99' });
  expect(await stage.error(args(), env)).toMatchObject({
    code: 'invalid_case',
    detail: expect.stringMatching(/does not define one for psf\/requests 99.*--python/),
  });
});

test("a session that changes the packages of the user's interpreter is flagged, and no later one is paid for", async () => {
  const venv = stage.fresh('venv');
  execFileSync(python, ['-m', 'venv', '--without-pip', '--system-site-packages', venv]);
  const own = join(venv, 'bin/python');
  const packages = execFileSync(own, ['-c', 'import site; print(site.getsitepackages()[0], end="")'], {
    encoding: 'utf8',
  });
  const pytest = execFileSync(python, ['-c', 'import pytest; print(pytest.__path__[0], end="")'], { encoding: 'utf8' });
  write(join(packages, 'pytest.pth'), join(pytest, '..'));
  const meddling = { problem_statement: commandPrompt(['echo >"$PACKAGES/helper.py"']) };
  const tests = [{ type: 'case', instance: toyDataset(stage, { a: meddling }), id: ['a'], python: own }];
  const { campaign, directory } = await stage.ok(campaignArgs(stage, { tests, retries: 0 }), { PACKAGES: packages });
  await stage.ok(['resume', campaign, '--unjudged']);
  expect(
    attemptsIn(directory).map(({ cause, detail, costUsd }) => [cause, detail.includes('helper.py'), costUsd > 0]),
  ).toEqual([
    ['flagged', true, true],
    ['environment_failed', true, false],
  ]);
});

test('clean lists the environments that were not used lately, and a grade builds a removed one again', async () => {
  const listed = async (...more) =>
    (await stage.ok(['clean', ...more])).state.filter((path) => path.includes('/environments/'));
  expect(await listed()).toEqual([]);
  await stage.ok(toy.args(), toy.env);
  const removed = await listed('--older-than', '0', '--yes');
  expect(removed).toContainEqual(expect.stringContaining('/environments/requests-2.27-'));
  expect(removed.filter(existsSync)).toEqual([]);
  expect((await stage.ok(toy.args(), toy.env)).pass_to_pass.passed).toBe(1);
}, 300_000);
