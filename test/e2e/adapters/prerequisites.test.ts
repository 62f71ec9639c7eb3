/** @slow */
// What is refused before anything is paid for.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { campaignArgs, SOLVE } from '../../support/campaigns.js';
import { prepareArgs } from '../../support/dogfood.js';
import { python } from '../../support/python.js';
import { readJson, write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
const NO_PI = { CONCORDE_PI: '/nowhere/pi' };
const WORKFLOW = { type: 'workflow', repository: 'demo/cart', rev: 'v1.0.0', via: 'driver' };
const BACKEND = 'src/concorde/worker_harness/pi_backend.py';

const piScript = (body) => ({ CONCORDE_PI: write(stage.fresh('pi'), `#!/bin/sh\n${body}\n`, 0o755) });

/** A copy of the checkout with a change, committed on the branch `changed` and built. */
function changedCheckout(change) {
  const checkout = stage.fresh('checkout');
  cpSync(stage.path('concorde'), checkout, { recursive: true });
  stage.git(checkout, 'checkout', '-qb', 'changed');
  change(checkout);
  stage.git(checkout, 'add', '-A');
  stage.git(checkout, 'commit', '-qm', 'Change');
  execFileSync('python3', ['scripts/concorde.py', 'build'], { cwd: checkout, env: stage.env });
  return { CONCORDE_CHECKOUT: checkout };
}

function configure(root, fields) {
  const file = join(root, '.concorde/workers.json');
  write(file, { ...readJson(file), ...fields });
}

const programsCheck = async (env) =>
  (await stage.ok(['doctor'], env)).checks.find(({ check }) => check === 'worker_programs');

describe('in a project that was prepared without pi', () => {
  const prepared = { project: '', worktree: '' };
  beforeAll(async () => {
    Object.assign(prepared, await stage.ok(stage.prepareArgs(), NO_PI));
  });

  test.each([
    ['no pi', () => NO_PI, /\/nowhere\/pi.*CONCORDE_PI/],
    [
      'an old pi',
      () => piScript('echo "--session <path>"'),
      /does not take --session-id; put Node 22\.19.*npm install/,
    ],
    ['a pi that crashes', () => piScript('echo "at x\nSyntaxError: flag" >&2; exit 1'), /does not start \(SyntaxError/],
  ])('%s stops `run` and `repair-specs` before they begin', async (_, env, detail) => {
    const [journal, claude] = [stage.journal(), stage.countedClaude()];
    for (const command of ['run', 'repair-specs']) {
      expect(await stage.error([command, prepared.project], { ...env(), ...journal.env, ...claude.env })).toEqual({
        code: 'prerequisite_missing',
        detail: expect.stringMatching(detail),
        missing: [expect.stringMatching(detail)],
      });
    }
    expect([journal.count(), claude.starts()]).toEqual([0, []]);
  });

  test("through Claude Code, the variables of the user's settings count", async () => {
    const { project } = await stage.prepare();
    const CLAUDE_CONFIG_DIR = stage.fresh('config');
    write(join(CLAUDE_CONFIG_DIR, 'settings.json'), { env: { CONCORDE_PI: stage.env.CONCORDE_PI } });
    const env = { ...NO_PI, CLAUDE_CONFIG_DIR };
    expect((await stage.error(['run', project, '--via', 'driver'], env)).code).toBe('prerequisite_missing');
    expect(await stage.ok(['run', project], env)).toMatchObject({ status: 'ok', problems: [] });
  });

  test('only the backends of the workers that the workflow launches count', async () => {
    const { project, worktree } = prepared;
    const specify = { default: { backend: 'pi' } };
    configure(worktree, { default: { backend: 'claude', model: 'fast' }, operations: { specify } });
    const error = await stage.error(['run', project], { ...NO_PI, CONCORDE_CLAUDE: '/nowhere/claude' });
    stage.git(worktree, 'checkout', '-q', '.');
    expect(error.missing).toEqual([expect.stringMatching(/\/nowhere\/claude.*CONCORDE_CLAUDE/)]);
  });

  test('a launcher that is not committed is named', async () => {
    const { project, worktree } = prepared;
    rmSync(join(worktree, '.concorde/bin/concorde'));
    appendFileSync(join(project, '.gitignore'), 'bin\n');
    stage.git(project, 'rm', '-q', '--cached', '.concorde/bin/concorde');
    stage.git(project, 'commit', '-qam', 'Ignore bin');
    for (const command of ['run', 'repair-specs']) {
      expect(await stage.error([command, project])).toEqual({
        code: 'launcher_missing',
        detail: expect.stringContaining('git add -f'),
      });
    }
  });
});

test('a stale build is refused before anything is made', async () => {
  const env = { ...changedCheckout((root) => write(`${root}/NOTES`, '')), CONCORDE_E2E_ROOT: stage.fresh('root') };
  appendFileSync(join(env.CONCORDE_CHECKOUT, 'prompts/skill.md'), 'More.\n');
  expect(await stage.error(stage.prepareArgs(), env)).toEqual({
    code: 'stale_build',
    detail: expect.stringMatching(/has changed since it was built.*concorde\.py build/),
  });
  expect(existsSync(env.CONCORDE_E2E_ROOT)).toBe(false);
});

test('`case run` and a campaign of workflows are refused before anything is fetched', async () => {
  const env = { ...NO_PI, CONCORDE_E2E_ROOT: stage.fresh('root') };
  const caseArgs = ['case', 'run', '--instance', stage.path('demo__cart-1.json'), '--python', python];
  for (const args of [caseArgs, campaignArgs(stage, { tests: [WORKFLOW], arms: [{}] })])
    expect((await stage.error(args, env)).code).toBe('prerequisite_missing');
  expect([
    existsSync(env.CONCORDE_E2E_ROOT),
    readdirSync(stage.env.TMPDIR).filter((name) => /-tmp-/.test(name)),
  ]).toEqual([false, []]);
});

test('a session that may need no worker is warned of, and goes on', async () => {
  const { directory } = await stage.ok(prepareArgs('scaffold-crash'), NO_PI);
  const claude = stage.program('claude', `#!/bin/sh\necho '{"type":"result","subtype":"success","session_id":"s"}'\n`);
  for (const args of [['dogfood', 'run', directory], campaignArgs(stage, { tests: [SOLVE], arms: [{}], retries: 0 })]) {
    const { status, stderr } = await stage.cli(args, { ...NO_PI, ...claude });
    expect([status, stderr]).toEqual([0, expect.stringMatching(/\/nowhere\/pi.*may need no worker/)]);
  }
});

/** Like the real Concorde's: more programs, and a package that the installer puts into the project. */
const MORE_NEEDS = `

_only_pi = prerequisites


def prerequisites(request, worktree, primary=None):
    programs, missing = _only_pi(request, worktree, primary)
    missing += [f"{name} is not on PATH" for name in ("odd-finder", "bwrap") if not shutil.which(name)]
    package = request.sandbox_runtime or primary / ".concorde/tools/runtime"
    return programs, missing + ([] if package.exists() else [f"no package at {package}"])
`;

test('the checkout says what is needed, and what its installer brings is asked for only afterwards', async () => {
  const env = changedCheckout((root) => appendFileSync(join(root, BACKEND), MORE_NEEDS));
  const withBwrap = (body) => {
    const { PATH } = stage.program('bwrap', `#!/bin/sh\n${body}\n`);
    return { ...env, PATH };
  };
  expect((await programsCheck(withBwrap('echo "bwrap: No permissions" >&2; exit 1'))).detail).toMatch(
    /machine: odd-finder is not on PATH\. Also, .*bwrap cannot make a sandbox \(bwrap: No permissions\); allow it user namespaces[^.]*\.$/,
  );
  const sound = withBwrap('exit 0');
  write(join(sound.PATH.split(':')[0], 'odd-finder'), '', 0o755);
  expect(await programsCheck(sound)).toMatchObject({ passed: true, detail: 'all that workers on pi need' });
  const { project } = await stage.ok(stage.prepareArgs(), sound);
  expect((await stage.error(['run', project], sound)).missing).toEqual([
    `no package at ${project}/.concorde/tools/runtime`,
  ]);
});

test('uv is asked for by a Concorde that has its lock file', async () => {
  const env = changedCheckout((root) => write(join(root, 'uv.lock'), ''));
  const PATH = stage.env.PATH.split(':')
    .filter((folder) => !existsSync(join(folder, 'uv')))
    .join(':');
  expect((await programsCheck({ ...env, PATH })).detail).toMatch(/uv is not on the PATH.*pip install uv/);
});

test('a Concorde that cannot be asked gets a warning, and runs', async () => {
  const rename = (root, from, to) => {
    const files = stage.git(root, 'grep', '-lw', from, '--', 'src').split('\n');
    execFileSync('sed', ['-i', `s/\\b${from}\\b/${to}/g`, ...files], { cwd: root });
  };
  const env = changedCheckout((root) => {
    for (const name of ['prerequisites', 'verify_fresh', 'check_mapped']) rename(root, name, `${name}_now`);
  });
  const { passed, checks } = await stage.ok(['doctor'], env);
  expect([passed, checks.flatMap(({ check, warnings = [] }) => warnings.map((text) => `${check}: ${text}`))]).toEqual([
    true,
    [
      expect.stringMatching(/^checkout: .*could not be asked.*verify_fresh/),
      expect.stringMatching(/^workers: .*could not be asked.*check_mapped/),
      expect.stringMatching(/^worker_programs: .*could not be asked.*prerequisites/),
    ],
  ]);
  const { project } = await stage.ok(stage.prepareArgs(), env);
  const { json, stderr } = await stage.cli(['run', project, '--via', 'driver'], env);
  expect([json.status, stderr]).toEqual(['ok', expect.stringContaining('could not be asked which programs')]);
});

describe("each arm's workers.json is that of its commit", () => {
  const plan = (arms) => [...campaignArgs(stage, { tests: [WORKFLOW], arms }), '--dry-run'];
  const ARMS = [{ concorde: 'main' }, { concorde: 'changed' }];

  test('one whose model is not mapped is refused, whatever the working tree has', async () => {
    const odd = { enabled_models: { odd: {} }, default: { model: 'odd' }, operations: {} };
    const env = changedCheckout((root) => configure(root, odd));
    expect((await stage.ok(plan(ARMS.slice(0, 1)), env)).trials).toBe(1);
    stage.git(env.CONCORDE_CHECKOUT, 'checkout', '-q', 'main');
    expect(await stage.error(plan(ARMS), env)).toMatchObject({
      code: 'invalid_campaign',
      cause: { code: 'model_unmapped' },
    });
  });

  test('arms that differ in it get a warning, unless the campaign chooses their model', async () => {
    const env = changedCheckout((root) => configure(root, { default: { model: 'deep' } }));
    const warnings = async (arms) =>
      (await stage.ok(plan(arms), env)).notes.filter((note) => /workers\.json/.test(note));
    expect(await warnings(ARMS)).toEqual([expect.stringMatching(/"main" and "changed" differ in .* \(default\)/)]);
    expect(await warnings(ARMS.map((arm) => ({ ...arm, worker_model: 'fast' })))).toEqual([]);
  });
});

test('a `claude` backend whose source asks for a sandbox gets a warning where there is none', async () => {
  const env = changedCheckout((checkout) => {
    configure(checkout, { default: { backend: 'claude', model: 'fast' } });
    appendFileSync(join(checkout, BACKEND), 'SANDBOX = {"allowUnsandboxedCommands": False}\n');
  });
  const check = await programsCheck({ ...env, ...stage.program('bwrap', '#!/bin/sh\nexit 1\n') });
  expect([check.passed, check.warnings]).toEqual([
    true,
    expect.arrayContaining([expect.stringMatching(/probably fail.*bwrap/)]),
  ]);
});
