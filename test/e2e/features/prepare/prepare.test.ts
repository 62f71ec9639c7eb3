import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { NAMED } from '../../../support/named.js';
import { readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();
const CART = ['prepare', 'demo/cart', '--rev', 'v1.0.0'];

function alteredCheckout(alter) {
  const checkout = stage.fresh('checkout');
  cpSync(stage.path('concorde'), checkout, { recursive: true });
  alter(checkout);
  return { CONCORDE_CHECKOUT: checkout };
}

const withWorkers = (content) => alteredCheckout((checkout) => write(`${checkout}/.concorde/workers.json`, content));

describe('refuses before anything is made', () => {
  test.each([
    [
      'root_inside_checkout',
      /CONCORDE_E2E_ROOT.*CLAUDE\.md/,
      [],
      () => ({ CONCORDE_E2E_ROOT: stage.path('concorde/a/b') }),
    ],
    ['root_inside_checkout', /the default/, [], () => ({ CONCORDE_E2E_ROOT: '', TMPDIR: stage.path('concorde/src') })],
    ['invalid_name', /""/, ['--name', '']],
    ['invalid_name', /"\.\."/, ['--name', '..']],
    ['invalid_name', /a\/b/, ['--name', 'a/b']],
    ['invalid_name', /200 bytes/, ['--name', 'x'.repeat(300)]],
    ['worker_configuration_unreadable', /no JSON object/, [], () => withWorkers('[]')],
    ['config_invalid', /./, [], () => withWorkers({ schema_version: 2, enabled_models: {} })],
    [
      'model_not_enabled',
      /deep/,
      [],
      () => withWorkers({ schema_version: 2, enabled_models: { fast: {} }, default: { model: 'deep' } }),
    ],
    ['model_map_missing', /./, [], () => ({ CONCORDE_MODEL_MAP: stage.fresh() })],
    ['model_map_invalid', /./, [], () => ({ CONCORDE_MODEL_MAP: write(stage.fresh(), '{') })],
    ['model_unmapped', /models\.odd\.pi/, ['--worker-model', 'odd']],
    ['invalid_task_id', /Bad Task/, ['--task', 'Bad Task']],
    [
      'stale_build',
      /concorde\.py build/,
      [],
      () => alteredCheckout((checkout) => rmSync(`${checkout}/generated`, { recursive: true })),
    ],
    [
      'git_identity_missing',
      /user\.email/,
      [],
      () => ({ GIT_CONFIG_GLOBAL: write(stage.fresh(), '[user]\nuseConfigOnly = true\n'), GIT_CONFIG_NOSYSTEM: '1' }),
    ],
    ['command_failed', /python3.*PATH/, [], () => ({ PATH: stage.fresh() })],
  ])('%s: %s', async (code, detail, args, env = () => ({})) => {
    const unmade = { CONCORDE_E2E_ROOT: stage.fresh(), CONCORDE_E2E_HOME: stage.fresh() };
    const error = await stage.error([...CART, ...args], { ...unmade, ...env() });
    expect(error).toMatchObject({ code, detail: expect.stringMatching(detail) });
    expect('model_map' in error).toBe(/^(model_|config_)/.test(code));
    expect([...Object.values(unmade), stage.path('concorde/a')].filter(existsSync)).toEqual([]);
  });

  test('a repository that SWE-bench does not name, or that is no owner/name', async () => {
    const env = { CONCORDE_E2E_ROOT: stage.fresh() };
    const error = await stage.error(['prepare', 'psf/request', '--rev', 'main'], env);
    expect(error).toMatchObject({
      code: 'unknown_repository',
      known: expect.stringContaining('pallets/flask, psf/requests'),
    });
    expect((await stage.error(['prepare', 'cart', '--rev', 'main', '--any'], env)).code).toBe('invalid_input');
    expect(existsSync(env.CONCORDE_E2E_ROOT)).toBe(false);
  });

  test('a project that exists, even as a dangling link', async () => {
    const root = stage.fresh();
    mkdirSync(`${root}/test-folder`, { recursive: true });
    symlinkSync('nowhere', `${root}/test-link`);
    for (const name of ['folder', 'link']) {
      expect((await stage.error([...CART, '--name', name], { CONCORDE_E2E_ROOT: root })).code).toBe('project_exists');
    }
  });
});

test('makes a project on main, with the adoption committed and a task open, under a relative root', async () => {
  const env = { CONCORDE_E2E_ROOT: 'relative/root' };
  const printed = await stage.ok([...CART, '--python', 'my python', '--task', 't1'], env, { cwd: stage.dir });
  const project = stage.path('relative/root/test-cart');
  expect(printed).toEqual({
    ...NAMED,
    project,
    repository: 'demo/cart',
    revision: 'v1.0.0',
    task: 't1',
    worktree: `${project}/.claude/worktrees/t1`,
    worker_models: ['deep', 'fast'],
    commit: stage.git(stage.path('cart'), 'rev-parse', 'HEAD'),
    concorde_commit: stage.git(stage.path('concorde'), 'rev-parse', 'HEAD'),
    concorde_dirty: false,
    warnings: [],
  });
  expect(stage.git(project, 'status', '--porcelain', '--branch')).toBe('## main');
  expect(stage.git(project, 'log', '--format=%s')).toBe('Adopt Concorde\nFirst version');
  const { runtime, ...portable } = readJson(stage.path('concorde/.concorde/workers.json'));
  expect(runtime).toBeDefined();
  expect(JSON.parse(stage.git(project, 'show', 'HEAD:.concorde/workers.json'))).toEqual(portable);
  expect(readFileSync(`${project}/.concorde/config.json`, 'utf8')).toContain('my python');
  expect(readdirSync(dirname(project))).toEqual(['test-cart']);
});

test('takes a commit, one worker model, and with --any a repository of no list', async () => {
  const commit = stage.git(stage.path('cart'), 'rev-parse', 'HEAD');
  const env = alteredCheckout((checkout) => rmSync(`${checkout}/references`, { recursive: true }));
  const printed = await stage.ok(['prepare', 'demo/cart', '--rev', commit, '--any', '--worker-model', 'fast'], env);
  expect(printed).toMatchObject({ commit, worker_models: ['fast'], concorde_dirty: true });
  expect(readJson(join(printed.project, '.concorde/workers.json'))).toEqual({
    schema_version: 2,
    enabled_models: { fast: {} },
    default: { model: 'fast' },
  });
});

test('after a fetch that failed, the same command goes on in the folder, and any other is refused', async () => {
  const args = stage.prepareArgs();
  renameSync(stage.path('cart'), stage.path('away'));
  const error = await stage.error(args).finally(() => renameSync(stage.path('away'), stage.path('cart')));
  expect(error).toMatchObject({ code: 'command_failed', detail: expect.stringMatching(/git fetch.*status 128/) });
  expect(error.stderr).toContain('does not appear to be a git repository');
  expect((await stage.error([...args, '--rev', 'main'])).code).toBe('project_exists');
  expect((await stage.ok(args)).task).toBe('adopt');
  expect((await stage.error(args)).code).toBe('project_exists');
});

test("a step that Concorde refuses is not repeated, shows Concorde's code, and leaves the project but no proposal", async () => {
  const gate = stage.gate('init-apply', 'fail');
  const [root, journal] = [stage.fresh(), stage.journal()];
  const error = await stage.error(CART, { CONCORDE_E2E_ROOT: root, ...journal.env }).finally(gate.open);
  expect(error).toMatchObject({
    code: 'command_failed',
    concorde_code: 'gate_failed',
    detail: expect.stringContaining('init --apply'),
  });
  expect(journal.count('init', '--apply')).toBe(1);
  expect(readdirSync(root)).toEqual(['test-cart']);
});

test('output that is not what Concorde promises is named as such', async () => {
  const installer = `import pathlib, sys
launcher = pathlib.Path(sys.argv[1], ".concorde/bin/concorde")
launcher.parent.mkdir(parents=True)
launcher.write_text("#!/bin/sh\\necho hello\\n")
launcher.chmod(0o755)
`;
  const env = alteredCheckout((checkout) => {
    write(`${checkout}/scripts/install-concorde.py`, installer);
    execFileSync('python3', ['scripts/concorde.py', 'build'], { cwd: checkout, env: stage.env });
  });
  expect(await stage.error(stage.prepareArgs(), env)).toMatchObject({ code: 'unreadable_result', stdout: 'hello\n' });
});
