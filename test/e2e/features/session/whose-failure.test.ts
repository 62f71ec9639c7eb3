// The real Claude Code, on a model whose answers the test gives.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect } from '@jest/globals';
import { attemptsIn, campaignArgs, SOLVE } from '../../../support/campaigns.js';
import { slowTest } from '../../../support/chaos.js';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { processesOf } from '../../../support/processes.js';
import { commandPrompt, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const refuse = (status, type, message, headers = {}) => ({ status, headers, error: { type, message } });
const say = (stop_reason) => ({ block: { type: 'text', text: 'Words.' }, stop_reason });

const NO_CREDIT = refuse(400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.');
const NO_MODEL = refuse(404, 'not_found_error', 'model: unknown');
const TOO_LONG = refuse(400, 'invalid_request_error', 'prompt is too long: 250000 tokens > 200000 maximum');
const OVERLOADED = refuse(529, 'overloaded_error', 'Overloaded');
const USAGE_LIMIT = refuse(429, 'rate_limit_error', 'Limit', {
  'anthropic-ratelimit-unified-status': 'rejected',
  'anthropic-ratelimit-unified-representative-claim': 'five_hour',
});
const SUBSCRIPTION = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'not-a-real-token' };

function stream({ block, stop_reason }, model) {
  const delta = block.input
    ? { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }
    : { type: 'text_delta', text: block.text };
  return [
    { type: 'message_start', message: { id: 'm', role: 'assistant', model, content: [], usage: { input_tokens: 9 } } },
    { type: 'content_block_start', index: 0, content_block: { ...block, ...(block.text && { text: '' }) } },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 9 } },
    { type: 'message_stop' },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join('');
}

/** `choose` gets the agent's id and the request's text. What it leaves open, the scripted model answers. */
async function withAnswers(choose, use) {
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    const agent = request.headers['x-claude-code-agent-id'];
    const choice = choose(agent, JSON.stringify(body));
    if (choice?.error)
      return response
        .writeHead(choice.status, choice.headers)
        .end(JSON.stringify({ type: 'error', error: choice.error }));
    if (choice) return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream(choice, body.model));
    const answer = await fetch(stage.env.ANTHROPIC_BASE_URL + request.url, {
      method: 'POST',
      headers: agent ? { 'x-claude-code-agent-id': agent } : {},
      body: JSON.stringify(body),
    });
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(await answer.text());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    return await use({ ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`, CLAUDE_CODE_MAX_RETRIES: '0' });
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

/** The record of the session of `run`, in a new project. */
async function runWith(choose, { env = {}, args = [], settings = undefined } = {}) {
  const { project } = await stage.prepare();
  if (settings) write(`${project}/.claude/worktrees/adopt/.claude/settings.local.json`, settings);
  await withAnswers(choose, (api) => stage.cli(['run', project, '--retries', '0', ...args], { ...api, ...env }));
  return stage.ok(['session', 'show', `${project}/.concorde/runs/e2e/adopt-claude`]);
}

slowTest.each([
  ['no credit', NO_CREDIT, 'unjudged api_refused', /Credit balance is too low/, {}],
  ['a usage limit', USAGE_LIMIT, 'unjudged api_unavailable', /limit/, SUBSCRIPTION],
  ['an unknown model', NO_MODEL, 'unjudged api_refused', /selected model/, {}],
  ['a refusal', say('refusal'), 'unjudged api_refused', /step survey/, {}],
  ['an overflow', TOO_LONG, 'completed answered', /answered/, {}],
  ['too much output', say('max_tokens'), 'completed answered', /answered/, {}],
  ['no structured output', say('end_turn'), 'completed answered', /answered/, {}],
])('step agents that alone meet %s', async (_what, answer, expected, detail, env) => {
  const { outcome } = await runWith((agent) => agent && answer, { env });
  expect([`${outcome.status} ${outcome.cause}`, outcome.detail]).toEqual([expected, expect.stringMatching(detail)]);
});

slowTest('a step that succeeds at its second call spoils nothing', async () => {
  let first: unknown;
  const failFirst = (agent) => {
    first ??= agent;
    return agent && agent === first && OVERLOADED;
  };
  const { outcome, rounds } = await runWith(failFirst, { args: ['--retries', '1'] });
  expect(readLines(rounds[0].log).join()).toMatch(/API Error: 529.*step survey \(2\)/);
  expect([outcome.status, rounds.length]).toEqual(['completed', 1]);
});

const REPORT = '.concorde/bin/concorde workflow report';

slowTest.each([
  [`${REPORT} | python3 -m json.tool`, undefined, 'answered'],
  [`${REPORT} 2>&1`, { permissions: { deny: [`Bash(${REPORT}:*)`] } }, 'tool_denied'],
])('a denial of `%s`', async (command, settings, cause) => {
  const call = {
    block: { type: 'tool_use', id: 'toolu_ours', name: 'Bash', input: { command } },
    stop_reason: 'tool_use',
  };
  const choose = (_agent, body) => (body.includes('toolu_ours') ? say('end_turn') : call);
  const { outcome, rounds } = await runWith(choose, { settings });
  expect(readLines(rounds[0].log).join()).toContain('"permission_denied"');
  expect(outcome.cause).toBe(cause);
});

const startArgs = (prompt) => ['session', 'start', stage.repository(), '--prompt', prompt];

slowTest.each([
  ['an overflow', TOO_LONG, 'unjudged', 'prompt_too_long'],
  ['a request that is too large', refuse(413, 'request_too_large', 'Too large'), 'unjudged', 'prompt_too_long'],
  ['too much output', say('max_tokens'), 'failed', 'max_output_tokens'],
  ['a refusal', say('refusal'), 'unjudged', 'api_refused'],
])('%s in mid-session is no outage, and is not tried again', async (_what, answer, status, cause) => {
  let requests = 0;
  const record = await withAnswers(
    () => ++requests > 1 && answer,
    (api) => stage.ok(startArgs(commandPrompt(['echo worked'])), api),
  );
  expect(record).toMatchObject({ end: 'exited', outcome: { status, cause }, rounds: [{ actions: 1 }] });
  expect(record.rounds[0].paused_seconds).toBeUndefined();
});

slowTest('a trial whose context overflows is judged by what it left, and is not tried again', async () => {
  let requests = 0;
  const args = campaignArgs(stage, { tests: [{ ...SOLVE, prompt: commandPrompt(['touch begun', 'touch solved']) }] });
  const { directory } = await withAnswers(
    () => ++requests > 1 && TOO_LONG,
    (api) => stage.ok(args, api),
  );
  expect(attemptsIn(directory)).toMatchObject([{ status: 'failed', cause: 'judge' }]);
});

slowTest("a session whose MCP server failed is stopped without waiting for the model's first answer", async () => {
  const args = startArgs('Hello.');
  write(`${args[2]}/.mcp.json`, { mcpServers: { concorde: { command: 'false' } } });
  const record = await withFaultyApi(
    stage,
    () => 'stall',
    (api) => stage.ok(args, api),
  );
  expect(record).toMatchObject({
    end: 'exited',
    outcome: { cause: 'mcp_server' },
    rounds: [{ stopped: 'mcp_server' }],
  });
  expect(processesOf(record.execution)).toEqual([]);
});
