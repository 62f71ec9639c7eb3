import { cpSync, readdirSync, rmSync } from 'node:fs';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { NAMED } from '../../../support/named.js';
import { readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { NO_WORK } from '../../../support/workers.js';

const stage = useStage();
const logsOf = (project) => `${project}/.concorde/runs/e2e`;
const logNames = (project) => readdirSync(logsOf(project)).filter((name) => name !== '.gitignore');
const workflowFolder = (project) => `${project}/.concorde/tasks/adopt/workspace/workflow`;

test("a headless run goes through Claude Code's Workflow tool and the MCP server, and shows its progress", async () => {
  const { project, worktree } = await stage.prepare();
  const { json, stderr } = await stage.cli(['run', project]);
  const account = {
    outcome: expect.objectContaining({ status: 'completed' }),
    cost_usd: expect.any(Number),
    ...NO_WORK,
    ...NAMED,
    steps_run: 8,
    workers_cost_usd: 0.001,
    workers: Array(10).fill(expect.objectContaining({ status: 'ok' })),
  };
  expect(json).toEqual({ ...readJson(`${workflowFolder(project)}/reports/2.json`), ...account });
  expect(json).toMatchObject({ workflow: 'brownfield', workspace: 'adopt', mode: 'no-ask', status: 'ok' });
  expect(stage.git(worktree, 'log', '-1', '--format=%s')).toBe('concorde: deliver adopt');

  const events = readLines(`${logsOf(project)}/adopt-claude/round-1.jsonl`).map((line) => JSON.parse(line));
  expect(events.find(({ subtype }) => subtype === 'init')).toMatchObject({
    cwd: worktree,
    mcp_servers: [{ name: 'concorde', status: 'connected' }],
  });
  const agents = events
    .findLast((event) => event.workflow_progress)
    .workflow_progress.filter(({ type }) => type === 'workflow_agent');
  expect(agents.length).toBeGreaterThan(json.steps.length);
  expect(events.filter(({ subtype }) => subtype === 'permission_denied')).toEqual([]);
  const session = await stage.ok(['session', 'show', `${logsOf(project)}/adopt-claude`]);
  expect(session.rounds[0].actions.map(({ tool }) => tool)).toEqual(['Workflow', 'Bash']);

  expect(stderr).toMatch(/http:\/\/127\.0\.0\.1:\d+\/namespaces\/default\/workflows\/run-/);
  expect(stderr).toMatch(/\[\d:\d\d\] Claude Code at work · round 1.* last tool: Workflow/);
  expect(stderr).toMatch(/Ended: ok · \$0\.\d+/);

  // Nothing is paid for twice, and the first run's logs are kept apart.
  const journal = stage.journal();
  const again = await stage.cli(['run', project, '--quiet'], journal.env);
  expect(again).toMatchObject({ stderr: '', json: { status: 'ok', steps: json.steps } });
  expect(journal.count('run')).toBe(0);
  expect(logNames(project)).toEqual(['adopt-claude', expect.stringMatching(/^adopt-claude\.\d{4}-/)]);
});

test('a failed workflow is a result; --retry runs its step again and --restart runs one anew', async () => {
  const { project } = await stage.prepare();
  const driver = ['run', project, '--via', 'driver'];
  const gate = stage.gate('scaffold', 'fail');
  expect((await stage.ok(driver).finally(gate.open)).status).toBe('failed');
  const journal = stage.journal();
  expect((await stage.ok([...driver, '--retry', 'scaffold'], journal.env)).status).toBe('ok');
  expect([journal.count('run', 'survey'), journal.count('scaffold')]).toEqual([0, 1]);

  const restarted = await stage.ok([...driver, '--restart', 'spec_panel=one', '--restart', 'spec_panel=two']);
  expect(restarted.steps.map(({ key }) => key)).toContain('spec_panel#two');
  const { workflows } = await stage.ok(['watch', project]);
  expect(workflows.adopt.filter(({ superseded }) => superseded).map(({ key }) => key)).toEqual([
    'scaffold',
    'spec_panel',
    'validate',
    'delivery',
  ]);
  expect(readJson(`${logsOf(project)}/adopt-driver.jsonl`).error).toBeNull();
  expect(logNames(project)).toHaveLength(3);

  for (const typo of [
    ['--retry', 'scafold'],
    ['--restart', 'describe:module.nope=x'],
  ]) {
    expect(await stage.error([...driver, ...typo])).toMatchObject({
      code: 'unknown_step',
      known: expect.stringContaining('scaffold'),
    });
  }
});

test('a driver that runs out of time takes its run with it', async () => {
  const { project } = await stage.prepare();
  const gate = stage.gate('survey');
  const error = await stage.error(['run', project, '--via', 'driver', '--timeout', '3']).finally(gate.open);
  expect(error).toMatchObject({ code: 'run_failed', detail: expect.stringContaining('--timeout') });
  expect((await stage.ok(['watch', project])).runs).toMatchObject([{ phase: 'finished', status: 'failed' }]);
});

describe('with one earlier result', () => {
  let project: string;
  let worktree: string;
  let saved: string;

  beforeAll(async () => {
    ({ project, worktree } = await stage.prepare());
    expect((await stage.ok(['run', project, '--via', 'driver', '--mode', 'interactive'])).status).toBe(
      'awaiting_decision',
    );
    saved = stage.fresh();
    cpSync(workflowFolder(project), saved, { recursive: true });
  });

  afterEach(() => {
    rmSync(workflowFolder(project), { recursive: true });
    cpSync(saved, workflowFolder(project), { recursive: true });
  });

  function script(body) {
    write(
      `${project}/.concorde/framework/generated/workflows/claude/concorde-probe.js`,
      `export const meta = {\n"name": "probe"\n}\n${body}\n`,
    );
    return ['run', project, '--via', 'driver', '--workflow', 'probe'];
  }

  test('a run that saves none does not print the old one', async () => {
    expect(await stage.error(script('return null'))).toEqual({
      code: 'no_result',
      detail: expect.stringContaining('1 saved result(s) before it and 1 after'),
      stderr: '',
      log: `${logsOf(project)}/adopt-driver.jsonl`,
      ...NO_WORK,
      ...NAMED,
    });
  });

  test('a script that throws fails the run with its message, and gets the args', async () => {
    const error = await stage.error([
      ...script("throw new Error(JSON.stringify(args)) // 'survey'"),
      '--module',
      'module.x',
      '--retry',
      'survey',
    ]);
    expect(error.code).toBe('run_failed');
    expect(error.detail).toContain('{"module":"module.x","mode":"no-ask","retry":["survey"],"restart":{}}');
  });

  test('a driver that exits non-zero fails the run', async () => {
    const exited = await stage.error(script(''), stage.program('node', '#!/bin/sh\necho broken >&2; exit 4'));
    expect(exited).toMatchObject({
      code: 'run_failed',
      stderr: 'broken\n',
      detail: expect.stringContaining('status 4'),
    });
  });

  test('a session that only asks for a report has no result, and was granted just what a workflow needs', async () => {
    const env = stage.tinyClaude((kit) => {
      kit.spawn('.concorde/bin/concorde', ['workflow', 'report']).on('exit', () => kit.answer());
    });
    expect(await stage.error(['run', project], env)).toMatchObject({
      code: 'no_result',
      stderr: '',
      detail: expect.stringContaining('never launched'),
    });
    const { argv, cwd } = readJson(env.CLAUDE_CALLS);
    expect(cwd).toBe(worktree);
    expect(argv.slice(-7)).toEqual([
      '--mcp-config',
      '{"mcpServers":{"concorde":{"command":".concorde/bin/concorde","args":["project-mcp"]}}}',
      '--allowedTools',
      'Workflow(concorde-brownfield)',
      'mcp__concorde__workflow_step',
      'Bash(.concorde/bin/concorde workflow report:*)',
      'Read',
    ]);
    expect(argv.join(' ')).not.toContain('EnterWorktree');
  });

  test('a session that exits fails the run and names its record', async () => {
    const error = await stage.error(
      ['run', project],
      stage.tinyClaude(() => process.exit(3)),
    );
    expect(error).toMatchObject({ code: 'run_failed', session: `${logsOf(project)}/adopt-claude/session.json` });
    expect(readJson(error.session).end).toBe('exited');
  });

  test('a workflow that is not installed, or no `claude` or `node`, is refused at once', async () => {
    for (const via of ['claude', 'driver']) {
      expect((await stage.error(['run', project, '--via', via, '--workflow', 'greenfield'])).code).toBe(
        'script_missing',
      );
      const error = await stage.error(['run', project, '--via', via], { PATH: stage.fresh() });
      expect(error).toEqual({ code: 'command_failed', detail: expect.stringMatching(/(claude|node) is installed/) });
    }
  });

  test('a broken workflow record is named', async () => {
    const file = write(`${workflowFolder(project)}/trace.json`, '{"content": 1}');
    expect(await stage.error(['run', project])).toMatchObject({ code: 'record_invalid', file });
  });

  test.each([null, '[]', '{}', '{"worktree": "/nowhere/at/all"}'])('the task record %s is no_task', async (content) => {
    const file = `${project}/.concorde/tasks/other/task.json`;
    if (content === null) rmSync(file, { force: true });
    else write(file, content);
    expect((await stage.error(['run', project, '--task', 'other'])).code).toBe('no_task');
  });
});
