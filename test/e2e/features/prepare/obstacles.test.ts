/** @slow */
// Ignore rules that hide Concorde's files, and preparations that are stopped and then repeated.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { prepareArgs, variant } from '../../../support/dogfood.js';
import { until } from '../../../support/processes.js';
import { write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

/** The arguments and variables that prepare the sample with another .gitignore. */
function ignoring(rules, userRules = null) {
  const source = stage.fresh('source');
  stage.git(stage.dir, 'clone', '-q', stage.path('cart'), source);
  write(join(source, '.gitignore'), rules);
  stage.git(source, 'commit', '-qam', 'Ignore more');
  const config = write(stage.fresh('gitconfig'), readFileSync(stage.env.GIT_CONFIG_GLOBAL));
  const set = (...setting) => stage.git(stage.dir, 'config', '--file', config, ...setting);
  set(`url.${source}.insteadOf`, 'https://github.com/demo/ignoring.git');
  if (userRules) set('core.excludesFile', write(stage.fresh('user-ignore'), userRules));
  const name = stage.prepareArgs().at(-1);
  return [['prepare', 'demo/ignoring', '--any', '--rev', 'main', '--name', name], { GIT_CONFIG_GLOBAL: config }];
}

const adopted = (project) => stage.git(project, 'diff', '--name-only', 'HEAD^', 'HEAD').split('\n');

test('a project that ignores `bin` gets its launcher committed, and a warning that names the rule', async () => {
  const { json, stderr } = await stage.cli(...ignoring('__pycache__/\nbin\n'));
  expect(json.warnings).toEqual([expect.stringMatching(/`bin` \(\.gitignore, line 2\).*\.concorde\/bin\/concorde\. /)]);
  expect(stderr).toContain(json.warnings[0]);
  expect(existsSync(join(json.worktree, '.concorde/bin/concorde'))).toBe(true);
  expect(stage.git(json.project, 'status', '--porcelain')).toBe('');
});

test.each([
  ['whole folders', '.claude/\n.concorde\n/specs\nCLAUDE.md\n', null, ['.claude/', '.concorde', '/specs', 'CLAUDE.md']],
  ['rules like those of Concorde', '.concorde/framework/\n.concorde/bin/\n', null, ['.concorde/bin/']],
  ['rules with an exception', '*.json\n!.mcp.json\n', null, ['*.json']],
  ["the user's rules", '*.pyc\n', '.claude\n*.md\n', ['*.md', '.claude']],
])("%s change nothing in the commit, which has none of Concorde's local state", async (_, rules, userRules, named) => {
  const usual = adopted((await stage.prepare()).project);
  const { project, warnings } = await stage.ok(...ignoring(rules, userRules));
  expect(adopted(project)).toEqual(usual);
  expect(usual.filter((path) => path.includes('framework'))).toEqual([]);
  expect(warnings.map((warning) => /`(.*?)`/.exec(warning)[1]).sort()).toEqual([...named].sort());
});

function copyOfCheckout() {
  const checkout = stage.fresh('checkout');
  cpSync(stage.path('concorde'), checkout, { recursive: true });
  const build = () => execFileSync('python3', ['scripts/concorde.py', 'build'], { cwd: checkout, env: stage.env });
  return { checkout, build, env: { CONCORDE_CHECKOUT: checkout, CONCORDE_E2E_ROOT: stage.fresh('root') } };
}

describe('the same command works once it is mended', () => {
  test('a build that goes stale before the installer looks', async () => {
    const { checkout, build, env } = copyOfCheckout();
    const [args, gate] = [stage.prepareArgs(), stage.gate('install')];
    const command = stage.start(args, env);
    await gate.reached();
    appendFileSync(join(checkout, 'prompts/skill.md'), 'More.\n');
    gate.open();
    expect((await command.done).json.error).toMatchObject({ step: 'install', concorde_code: 'stale_build' });
    build();
    const { project } = await stage.ok(args, env);
    expect([stage.git(project, 'status', '--porcelain'), readdirSync(env.CONCORDE_E2E_ROOT).length]).toEqual(['', 1]);
  });

  test('a killed installer, unless somebody has worked in the directory since', async () => {
    const [args, gate] = [stage.prepareArgs(), stage.gate('install')];
    const [olderFile, olderFolder] = [
      write(stage.fresh(), 'Mine.'),
      join(write(join(stage.fresh(), 'a'), 'Mine.'), '..'),
    ];
    const command = stage.start(args);
    process.kill(await gate.reached(), 'SIGKILL');
    const { error } = (await command.done).json;
    gate.open();
    expect(error).toMatchObject({ code: 'command_failed', status: -9, step: 'install' });
    const project = join(stage.env.CONCORDE_E2E_ROOT, `test-${args.at(-1)}`);
    const notes = write(join(project, 'cart/notes.txt'), 'Mine.');
    expect([(await stage.error(args)).code, existsSync(notes)]).toEqual(['project_exists', true]);
    rmSync(notes);
    for (const older of [olderFile, olderFolder]) {
      renameSync(older, notes);
      expect((await stage.error(args)).code).toBe('project_exists');
      rmSync(notes, { recursive: true });
    }
    stage.git(project, 'status');
    expect((await stage.ok(args)).project).toBe(project);
  });

  test('a scenario that names a file which its project lacks', async () => {
    const args = prepareArgs(...variant(stage, (scenario) => (scenario.expect.unchanged = ['nowhere.py'])));
    expect((await stage.error(args)).detail).toContain('nowhere.py');
    const file = join(args[args.indexOf('--scenarios') + 1], 'variant.json');
    write(file, readFileSync(file, 'utf8').replace('nowhere.py', 'README.md'));
    expect(await stage.ok(args)).toMatchObject({ unchanged: { 'README.md': expect.any(String) }, warnings: [] });
  });

  test('a disk that fills up under the installer', async () => {
    const root = stage.fresh('root');
    mkdirSync(root);
    const isMounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=32m', 'tmpfs', root]).status === 0;
    const { checkout, build, env } = copyOfCheckout();
    const installer = join(checkout, 'scripts/install-concorde.py');
    // Without the right to mount a disk, the installer writes to the device that is always full.
    const filler = isMounted ? join(root, 'filler') : '/dev/full';
    const source = readFileSync(installer, 'utf8');
    const install = (text) => write(installer, text) && build();
    const args = stage.prepareArgs();
    try {
      install(`open(${JSON.stringify(filler)}, "wb").write(bytes(33 * 2**20))\n`);
      // A command that follows the work may see the full disk before the step ends.
      const { id } = await stage.ok([...args, '--detach'], { ...env, CONCORDE_E2E_ROOT: root });
      await until('its end', () => existsSync(stage.executionFile(id, 'result.json')));
      const error = await stage.error(['resume', id]);
      expect(error).toMatchObject({ code: 'disk_full', step: 'install', detail: expect.stringContaining('Free some') });
      rmSync(join(root, 'filler'), { force: true });
      install(source);
      expect((await stage.ok(args, { ...env, CONCORDE_E2E_ROOT: root })).task).toBe('adopt');
    } finally {
      if (isMounted) spawnSync('umount', ['--lazy', root]);
    }
  });
});
