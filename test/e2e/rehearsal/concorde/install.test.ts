import { appendFileSync, existsSync, lstatSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { PYTHON, readJson, useStandIn } from '../../../support/stand-in.js';

const standIn = useStandIn();

test('a checkout installs only when freshly built, and then an edit to its source takes effect', async () => {
  const checkout = standIn.copy('concorde');
  const project = standIn.copy('sample');
  expect(await standIn.install(project, checkout)).toMatchObject({ exit: 1, json: { error: { code: 'stale_build' } } });

  expect(await standIn.build(checkout)).toMatchObject({ exit: 0, json: { tool: 'build', status: 'success' } });
  expect(standIn.git(checkout, 'status', '--porcelain')).toBe('');
  appendFileSync(join(checkout, 'src/concorde/method/survey.py'), 'MOST_NEW_MODULES = 1\n');
  expect((await standIn.install(project, checkout)).json.error.code).toBe('stale_build');
  expect(existsSync(join(project, '.concorde'))).toBe(false);

  await standIn.build(checkout);
  await standIn.adopt(project, checkout);
  const survey = await standIn.concorde(project, 'run', 'survey', '--modules', 'module.project');
  expect(survey.json.output.modules).toHaveLength(1);
});

test("installing keeps the project's own settings, and a second install changes nothing", async () => {
  const project = standIn.repository({
    '.gitignore': 'build',
    'AGENTS.md': 'Our rules.\r\n',
    '.mcp.json': '{"mcpServers": {"ours": {"command": "x"}}}',
    '.claude/settings.json':
      '{"model": "m", "permissions": {"allow": ["Read"]}, "hooks": {"SessionStart": [{"hooks": []}]}}',
  });
  symlinkSync('AGENTS.md', join(project, 'CLAUDE.md'));
  const { json: receipt } = await standIn.install(project);

  expect(receipt).toEqual(readJson(project, '.concorde/install.json'));
  expect(receipt.source_commit).toBe(standIn.git(standIn.checkout, 'rev-parse', 'HEAD'));
  expect(receipt.files.filter((path: string) => !existsSync(join(project, path)))).toEqual([]);
  expect(Object.keys(readJson(project, '.mcp.json').mcpServers)).toEqual(['ours', 'concorde']);
  expect(readJson(project, '.claude/settings.json')).toEqual({
    model: 'm',
    permissions: { allow: ['Read', ...receipt.permissions] },
    hooks: {
      SessionStart: [
        { hooks: [] },
        {
          matcher: 'startup|resume|compact',
          hooks: [{ type: 'command', command: receipt.hooks[0].command, timeout: 20 }],
        },
      ],
    },
  });
  expect(readFileSync(join(project, '.gitignore'), 'utf8')).toMatch(/^build\n\.concorde\/framework\/\n/);
  expect(lstatSync(join(project, 'CLAUDE.md')).isSymbolicLink()).toBe(true);
  expect(readFileSync(join(project, 'AGENTS.md'), 'utf8')).toMatch(/^Our rules\.\r\n\n<!-- concorde:start -->/);

  standIn.commit(project);
  expect((await standIn.install(project)).exit).toBe(0);
  expect(standIn.git(project, 'status', '--porcelain')).toBe('');
  expect(standIn.journal(standIn.checkout)).toContainEqual(['install', project, '--without-d2']);
});

test.each([
  ['settings_invalid', '.claude/settings.json', '{"permissions": []}'],
  ['settings_invalid', '.claude/settings.json', '{"hooks": {"Stop": {}}}'],
  ['mcp_config_invalid', '.mcp.json', '{'],
])('the installer refuses with %s before it writes anything', async (code, file, text) => {
  const project = standIn.repository({ [file]: text });
  expect(await standIn.install(project)).toMatchObject({ exit: 1, json: { error: { code } } });
  expect(standIn.git(project, 'status', '--porcelain')).toBe('');
});

test('the hook lists the open tasks in the primary worktree, says nothing in a task, and never fails', async () => {
  const { id, worktree } = await standIn.openTask();
  const [{ command }] = readJson(standIn.sample, '.concorde/install.json').hooks;
  const hook = (cwd: string, project = cwd) =>
    standIn.run(cwd, ['sh', '-c', command], '', { CLAUDE_PROJECT_DIR: project });
  expect(await hook(standIn.sample)).toMatchObject({ exit: 0, json: expect.stringContaining(id) });
  expect(await hook(worktree)).toMatchObject({ exit: 0, json: '' });
  expect(await hook(standIn.root, standIn.sample)).toMatchObject({
    exit: 0,
    json: expect.stringContaining('could not'),
  });
});

test('the installer refuses a project that does not exist', async () => {
  expect((await standIn.install(join(standIn.root, 'nowhere'))).json.error.code).toBe('invalid_project');
});

test('init applies only the proposal that it printed, and only once', async () => {
  const project = standIn.copy('sample');
  await standIn.install(project);
  const file = await standIn.propose(project);
  const proposal = readFileSync(file, 'utf8');
  const apply = () => standIn.concorde(project, 'init', '--apply', '--proposal', file);

  for (const wrong of ['{}', proposal.replace('Not described', 'Described')]) {
    writeFileSync(file, wrong);
    expect(await apply()).toMatchObject({ exit: 3, json: { status: 'failed', error: { code: 'invalid_proposal' } } });
  }
  writeFileSync(file, proposal);
  standIn.closeGate('init-apply', 'fail');
  expect((await apply()).json.error.code).toBe('gate_failed');
  expect(existsSync(join(project, 'specs'))).toBe(false);

  standIn.openGates();
  expect(await apply()).toMatchObject({ exit: 0, json: { result: { status: 'applied' } } });
  expect(readJson(project, '.concorde/specs.json').modules).toMatchObject([{ id: 'module.project' }]);
  expect((await apply()).json.error.code).toBe('stale_proposal');
  const again = await standIn.concorde(project, 'init', '--propose', '--name', 'cart');
  expect(again.json.error.code).toBe('already_initialized');
});

const openTask = (id: string, modules = 'module.project') =>
  standIn.concorde(standIn.sample, 'task', 'open', id, '--goal', 'Try', '--modules', modules);

test('a task that was opened but never announced can be shown, and not opened again', async () => {
  standIn.closeGate('task-open-done');
  const opening = openTask('cut');
  process.kill(await standIn.reached('task-open-done'), 'SIGKILL');
  expect((await opening).json).toBe('');

  const worktree = join(standIn.sample, '.claude/worktrees/cut');
  const shown = await standIn.concorde(standIn.sample, 'task', 'show', 'cut');
  expect(shown.json).toMatchObject({ record: { state: 'open', branch: 'concorde/cut', worktree }, runs: [] });
  expect(readJson(worktree, '.concorde/workspace.json').concorde).toBe(join(standIn.sample, '.concorde'));
  expect((await openTask('cut')).json.error.code).toBe('task_exists');
});

test.each([
  ['invalid_task_id', '../up', 'module.project'],
  ['invalid_input', 'twice', 'module.project,module.project'],
  ['unknown_module', 'other', 'module.other'],
  ['branch_exists', 'taken', 'module.project'],
])('task open refuses with %s', async (code, id, modules) => {
  standIn.git(standIn.sample, 'branch', '-f', 'concorde/taken');
  expect(await openTask(id, modules)).toMatchObject({ exit: 1, json: { error: { code } } });
});

test("the sample's tests pass, although a line of exactly ten gets no discount", async () => {
  const program = `
import runpy, cart
tests = [test for file in ("basket", "pricing") for name, test in runpy.run_path(f"tests/test_{file}.py").items()
         if name.startswith("test_")]
print(len([test() for test in tests]), cart.line_total(100, 10))`;
  expect(await standIn.run(standIn.sample, [PYTHON, '-c', program])).toMatchObject({ exit: 0, json: '7 1000' });
});
