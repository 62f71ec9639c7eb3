import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { startModel } from '../../../../rehearsal/model/server/server.js';
import { type Json, REPOSITORY, readJson, useStandIn } from '../../../support/stand-in.js';

const standIn = useStandIn();

/** The server's answers, by id. */
async function serve(cwd: string, messages: (object | string)[], env = {}): Promise<Record<string, Json>> {
  const input = messages.map((one) => (typeof one === 'string' ? one : JSON.stringify({ jsonrpc: '2.0', ...one })));
  const options = { cwd, input: input.join('\n'), env: { ...standIn.env, ...env }, extendEnv: false };
  const { stdout } = await execa(join(cwd, '.concorde/bin/concorde'), ['project-mcp'], options);
  const answers = stdout.split('\n').map((line) => JSON.parse(line));
  return Object.fromEntries(answers.map((answer) => [answer.id, answer.result ?? answer.error]));
}

function stepCall(id: string, key: string, wait = 20): object {
  const request = { workflow: 'brownfield', mode: 'no-ask', key, argv: ['survey'] };
  return { id, method: 'tools/call', params: { name: 'workflow_step', arguments: { request, wait } } };
}

const told = ({ isError, content }: Json) => ({ isError, ...JSON.parse(content[0].text) });

test("the MCP server takes steps in the session's worktree, and survives bad messages", async () => {
  const { id, worktree } = await standIn.openTask();
  const messages = [
    { id: 'discover', method: 'server/discover' },
    '{',
    { method: 'notifications/initialized' },
    stepCall('step', 'survey'),
    stepCall('badKey', 'A'),
    stepCall('badWait', 'survey', 101),
    { id: 'list', method: 'tools/list' },
  ];
  const answers = await serve(standIn.sample, messages, { CLAUDE_PROJECT_DIR: worktree });

  expect(Object.keys(answers)).toHaveLength(6);
  expect(answers).toMatchObject({
    discover: { code: -32601 },
    null: { code: -32700 },
    list: { tools: [{ name: 'workflow_step' }] },
  });
  expect(told(answers.step)).toMatchObject({ isError: false, workspace: id, state: 'finished', status: 'ok' });
  expect(told(answers.badKey)).toMatchObject({ isError: true, error: { code: 'invalid_request' } });
  expect(told(answers.badWait)).toMatchObject({ isError: true, error: { code: 'invalid_input' } });

  const { step } = await serve(standIn.sample, [stepCall('step', 'survey')]);
  expect(told(step)).toMatchObject({ isError: true, error: { code: 'unbound_worktree' } });
});

test("Claude Code's Workflow tool runs the brownfield script to its delivery", async () => {
  const { id, worktree, traces } = await standIn.openTask();
  const model = await startModel();
  const args = JSON.stringify({ module: 'module.project', mode: 'no-ask', retry: [], restart: {} });
  const grants = readJson(worktree, '.concorde/install.json').permissions;
  const { exit, json } = await standIn
    .run(
      worktree,
      [join(REPOSITORY, 'node_modules/.bin/claude'), '-p', '--mcp-config', '.mcp.json', '--allowedTools', ...grants],
      `Call the Workflow tool with the saved workflow \`concorde-brownfield\` and these args:\n${args}`,
      {
        CLAUDE_CONFIG_DIR: join(standIn.root, 'claude'),
        CLAUDE_CODE_TMPDIR: standIn.root,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_MAX_RETRIES: '0',
        ANTHROPIC_BASE_URL: model.url,
        ANTHROPIC_API_KEY: 'scripted',
      },
    )
    .finally(() => model.close());

  expect({ exit, json }).toEqual({ exit: 0, json: expect.stringContaining('Status: ok') });
  // One report is the script's own, and the other the session's.
  expect(readJson(traces, 'workflow/trace.json').content.data.reports).toMatchObject([
    { status: 'ok' },
    { status: 'ok' },
  ]);
  expect(standIn.git(worktree, 'log', '-1', '--format=%s')).toBe(`concorde: deliver ${id}`);
});
