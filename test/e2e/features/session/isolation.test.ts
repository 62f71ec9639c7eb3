/** @slow */
// What the real Claude Code has of its user's own configuration.
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, SOLVE } from '../../../support/campaigns.js';
import { python } from '../../../support/python.js';
import { commandPrompt, readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const [KEY, TOKEN] = ['dummy-Key-of-the-helper-1', 'dummy-Token-of-the-settings-2'];
const MODEL = 'claude-sonnet-5-6';

/** The user's provider, of which only their settings know. */
let requests = [];
const provider = createServer(async (request, response) => {
  const body = await text(request).catch(() => '{}');
  requests.push({ body, key: request.headers['x-api-key'] });
  const agent = request.headers['x-claude-code-agent-id'];
  const headers = agent ? { 'x-claude-code-agent-id': agent } : {};
  const answer = await fetch(stage.env.ANTHROPIC_BASE_URL + request.url, { method: 'POST', headers, body });
  response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(await answer.text());
});
beforeAll(() => once(provider.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => {
  provider.closeAllConnections();
  provider.close();
});

const touching = (file) => ({ SessionStart: [{ hooks: [{ type: 'command', command: `touch ${file}` }] }] });
const described = (name, description) => `---\nname: ${name}\ndescription: ${description}\n---\nDo it.\n`;

/** A user with much of their own, whose test projects lie in their home folder. */
function newUser() {
  requests = [];
  const home = stage.fresh('user');
  const settings = {
    model: MODEL,
    apiKeyHelper: `echo '${KEY}'`,
    env: {
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${provider.address().port}`,
      GATEWAY_TOKEN: TOKEN,
      DISABLE_AUTOUPDATER: 0,
    },
    permissions: { defaultMode: 'acceptEdits' },
    enabledPlugins: { 'extra@own': true },
    hooks: touching('"$HOME/hooked"'),
  };
  const files = {
    '.claude/settings.json': `\uFEFF${JSON.stringify(settings, null, 2).replaceAll('\n', '\r\n')}\r\n`,
    '.claude/CLAUDE.md': 'OF_USER_INSTRUCTIONS',
    '.claude/rules/style.md': 'OF_USER_RULE',
    '.claude/skills/mine/SKILL.md': described('mine', 'OF_USER_SKILL'),
    '.claude/agents/helper.md': described('helper', 'OF_USER_AGENT'),
    '.claude/plugins/known_marketplaces.json': {
      own: {
        source: { source: 'directory', path: `${home}/own` },
        installLocation: `${home}/own`,
        lastUpdated: '2026-01-01T00:00:00Z',
      },
    },
    '.claude/plugins/installed_plugins.json': {
      version: 2,
      plugins: { 'extra@own': [{ scope: 'user', installPath: `${home}/own/extra`, version: '1' }] },
    },
    'own/.claude-plugin/marketplace.json': {
      name: 'own',
      owner: { name: 'own' },
      plugins: [{ name: 'extra', source: './extra' }],
    },
    'own/extra/.claude-plugin/plugin.json': { name: 'extra' },
    'own/extra/skills/more/SKILL.md': described('more', 'OF_USER_PLUGIN'),
    '.claude.json': { mcpServers: { private: { command: 'false' } } },
  };
  for (const [name, content] of Object.entries(files)) write(join(home, name), content);
  const env = {
    HOME: home,
    CLAUDE_CONFIG_DIR: undefined,
    ANTHROPIC_API_KEY: undefined,
    CONCORDE_E2E_ROOT: `${home}/tests`,
  };
  return { home, env };
}

const initOf = (log) =>
  readLines(log)
    .map((line) => JSON.parse(line))
    .map((line) => line.event ?? line)
    .find(({ subtype }) => subtype === 'init');

const toldOfUser = () => [...new Set(requests.flatMap(({ body }) => body.match(/OF_USER_[A-Z]+/g) ?? []))].sort();

function expectIsolated({ home }, log) {
  const init = initOf(log);
  expect(init).toMatchObject({ model: MODEL, permissionMode: 'default' });
  expect(init.memory_paths?.auto).toBeUndefined();
  expect(init.mcp_servers.map(({ name }) => name)).not.toContain('private');
  expect([toldOfUser(), existsSync(`${home}/hooked`)]).toEqual([[], false]);
  expect([...new Set(requests.map(({ key }) => key))]).toEqual([KEY]);
}

/** Temporal's database, with the histories, is among these. */
const filesWithSecrets = () =>
  readdirSync(stage.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath ?? entry.path, entry.name))
    .filter((file) => [KEY, TOKEN].some((secret) => readFileSync(file).includes(secret)));

const SHOW = 'printenv GATEWAY_TOKEN DISABLE_AUTOUPDATER; printenv | grep -c WITHHELD; true';

const directoryOfSession = (project) => {
  const sessions = `${project}/.concorde/runs/e2e/sessions`;
  return `${sessions}/${readdirSync(sessions)[0]}`;
};

test("a trial has the user's login, provider and model and no more, keeps no key, and is continued so", async () => {
  const user = newUser();
  const tests = [{ ...SOLVE, prompt: commandPrompt(['touch solved', SHOW]) }];
  const summary = await stage.ok(campaignArgs(stage, { tests, repeats: 1, retries: 0 }), user.env);
  const [attempt] = attemptsIn(summary.directory);
  const directory = directoryOfSession(attempt.directory);
  expect(attempt.status).toBe('passed');
  expectIsolated(user, `${directory}/round-1.jsonl`);
  expect(readJson(`${directory}/session.json`)).toMatchObject({
    final: 'Done.\n[GATEWAY_TOKEN]\n1\n0',
    isolated: true,
    inherited: null,
  });

  write(`${attempt.directory}/CLAUDE.md`, 'OF_THE_PROJECT');
  write(`${attempt.directory}/.mcp.json`, { mcpServers: { ours: { command: 'false' } } });
  write(`${attempt.directory}/.claude/settings.json`, { hooks: touching('hooked'), env: { GATEWAY_TOKEN: 'ours' } });
  const record = await stage.ok(['session', 'continue', directory, '--prompt', commandPrompt([SHOW])], user.env);
  expectIsolated(user, record.rounds[1].log);
  expect(record).toMatchObject({ isolated: true, final: 'Done.\nours\n1\n0' });
  expect(initOf(record.rounds[1].log).mcp_servers).toMatchObject([{ name: 'ours' }]);
  expect([existsSync(`${attempt.directory}/hooked`), requests.at(-1).body.includes('OF_THE_PROJECT')]).toEqual([
    true,
    true,
  ]);
  expect(filesWithSecrets()).toEqual([]);
});

test("an owners trial's live sessions are isolated too", async () => {
  const user = newUser();
  const tests = [{ type: 'owners', repository: 'demo/cart', rev: 'v1.0.0', wake: 20, grace: 0 }];
  const summary = await stage.ok(campaignArgs(stage, { tests, arms: [{}], repeats: 1, retries: 0 }), user.env);
  const [{ status, directory }] = attemptsIn(summary.directory);
  const cases = `${directory}/.concorde/runs/e2e/owners`;
  const folder = `${cases}/${readdirSync(cases)[0]}`;
  expect([status, readJson(`${folder}/facts.json`).inherited]).toEqual(['passed', null]);
  expectIsolated(user, `${folder}/claude-2.jsonl`);
  expect(filesWithSecrets()).toEqual([]);
});

const caseArgs = () => [
  'case',
  'run',
  '--instance',
  stage.path('demo__cart-1.json'),
  '--python',
  python,
  '--without-concorde',
];

test.each([
  [[], false],
  [['--user-config'], true],
])('`case run` with %j has what the user has: %s', async (more, inherits) => {
  const { home, env } = newUser();
  expect((await stage.ok([...caseArgs(), ...more], env)).resolved).toBe(true);
  expect([toldOfUser().length > 0, existsSync(`${home}/hooked`), requests[0].key]).toEqual([inherits, inherits, KEY]);
});

test('`session start` inherits all but auto memory and updates, and records the names', async () => {
  const { home, env } = newUser();
  const record = await stage.ok(['session', 'start', stage.repository(), '--prompt', commandPrompt([SHOW])], env);
  expect(toldOfUser()).toEqual(['AGENT', 'INSTRUCTIONS', 'PLUGIN', 'RULE', 'SKILL'].map((name) => `OF_USER_${name}`));
  expect([existsSync(`${home}/hooked`), initOf(record.rounds[0].log).memory_paths?.auto]).toEqual([true, undefined]);
  expect(record).toMatchObject({ final: 'Done.\n[GATEWAY_TOKEN]\n1\n0', isolated: false });
  expect(record.inherited).toEqual({
    instructions: ['CLAUDE.md', 'rules/style.md'],
    skills: ['mine'],
    agents: ['helper.md'],
    commands: [],
    hooks: ['SessionStart'],
    plugins: ['extra@own'],
    mcp_servers: ['private'],
    permission_mode: 'acceptEdits',
    settings: ['model', 'apiKeyHelper', 'env', 'permissions', 'enabledPlugins', 'hooks'],
    env: ['ANTHROPIC_BASE_URL', 'GATEWAY_TOKEN', 'DISABLE_AUTOUPDATER'],
  });
  const page = stage.fresh('page');
  await stage.ok(['report', record.directory, '--out', page], env);
  expect(readFileSync(page, 'utf8')).toContain('[GATEWAY_TOKEN]');
  expect(filesWithSecrets()).toEqual([]);
});

test.each([
  [`{\r\n"env": {"A_KEY": ${TOKEN}}}`, 'it is not JSON at line 2'],
  ['[]', 'it is no JSON object'],
  ['{"env": "A=b"}', 'its `env` is no object'],
])('`case run` refuses the settings %j before it begins', async (content, why) => {
  const { home, env } = newUser();
  const file = write(`${home}/.claude/settings.json`, content);
  const error = await stage.error(caseArgs(), env);
  expect(error).toEqual({ code: 'config_unreadable', file, detail: expect.stringContaining(why) });
  expect([error.detail.includes('dummy'), existsSync(env.CONCORDE_E2E_ROOT)]).toEqual([false, false]);
});
