// What a recording holds, when there is none, and which ones are refused.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { slowTest } from '../../../support/chaos.js';
import { saved } from '../../../support/replays.js';
import { commandPrompt, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const sessionArgs = (commands, project = stage.repository()) => [
  'session',
  'start',
  project,
  '--prompt',
  commandPrompt(commands),
];

const PRIVATE = {
  key: 'sk-ant-api03-the-callers-own-key-0123456789',
  token: 'a-token-in-a-variable-0123456789',
  account: '5a1b7c9e-0000-4000-8000-00000000acc7',
  email: 'owner@example.org',
  login: 'the-access-token-of-a-login-0123456789',
  pi: 'the-key-in-the-files-of-pi-0123456789',
};

let file = '';
let env = {};
beforeAll(async () => {
  const [claude, pi] = [stage.fresh('claude'), stage.fresh('pi')];
  write(`${claude}/.claude.json`, { oauthAccount: { accountUuid: PRIVATE.account, emailAddress: PRIVATE.email } });
  write(`${claude}/.credentials.json`, { claudeAiOauth: { accessToken: PRIVATE.login } });
  write(`${pi}/auth.json`, { anthropic: { type: 'api_key', key: PRIVATE.pi } });
  env = {
    ...{ ANTHROPIC_API_KEY: PRIVATE.key, MY_TOKEN: PRIVATE.token, CLAUDE_CONFIG_DIR: claude, PI_CODING_AGENT_DIR: pi },
    OTEL_LOG_RAW_API_BODIES: `file:${stage.fresh('bodies')}`,
  };
  const project = stage.repository();
  write(`${project}/leak.txt`, Object.values(PRIVATE).join('\n'));
  write(`${project}/.env`, 'PASSWORD=unknown-to-us');
  file = await saved(stage, (await stage.ok(sessionArgs(['cat leak.txt', 'seq 500'], project), env)).execution);
});

const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path));

test('it holds no credential or account id, even one that a model was shown', () => {
  const text = readFileSync(file, 'utf8');
  expect([...Object.values(PRIVATE), 'unknown-to-us'].filter((value) => text.includes(value))).toEqual([]);
  expect(text).toContain('cat leak.txt');
});

test("it is smaller than Claude Code's own file of the conversation", () => {
  const [own] = filesIn(join(env.CLAUDE_CONFIG_DIR, 'projects')).filter((path) => path.endsWith('.jsonl'));
  expect(statSync(file).size).toBeLessThan(statSync(own).size);
});

test("the user's own telemetry goes where it would", () => {
  expect(readLines(join(env.OTEL_LOG_RAW_API_BODIES.slice('file:'.length), 'index.jsonl'))).toHaveLength(3);
});

test('a file with a byte order mark, CRLF and blank lines replays like the clean one', async () => {
  const text = `\ufeff${readLines(file).join('\r\n\r\n')}\r\n\r\n`;
  const result = await stage.ok(['replay', write(join(dirname(file), 'windows.jsonl'), text), '--fail-on-change']);
  expect(result).toMatchObject({ replay: 'same', answers: { served: 3, recorded: 3 }, cost_usd: 0 });
  expect(existsSync(stage.executionFile(result.execution, 'confinement/environment.json'))).toBe(false);
});

test.each([
  ['it is empty', () => ''],
  ['it does not begin as a recording does', () => '{"name": "something else"}'],
  ['it has version 2, and this concorde-e2e reads up to 1', (text) => text.replace('"recording":1', '"recording":2')],
  ['it is cut short after line 4', (text) => text.split('\n').slice(0, 4).join('\n')],
  ['its line 4 is no JSON object', (text) => text.slice(0, text.lastIndexOf('seq 500'))],
  ['it was changed after it was written', (text) => text.replace('"command":"seq 500"', '"command":"seq 501"')],
  ['its line 1 is wrong', (text) => text.replace('"path":"leak.txt"', '"path":"../leak.txt"')],
])('a recording is refused if %s', async (cause, damage) => {
  const damaged = write(`${stage.fresh()}.jsonl`, damage(readFileSync(file, 'utf8')));
  expect(await stage.error(['replay', damaged])).toMatchObject({
    code: 'invalid_recording',
    detail: expect.stringContaining(cause),
  });
});

slowTest('`replay save` replaces another recording only with --force', async () => {
  const taken = write(`${stage.fresh()}/mine.jsonl`, 'Mine.');
  const args = ['replay', 'save', file, dirname(taken), '--name', 'mine'];
  expect([(await stage.error(args)).code, readLines(taken)]).toEqual(['invalid_input', ['Mine.']]);
  expect((await stage.ok([...args, '--force'])).files).toEqual([taken]);
  expect(readLines(taken)).toEqual(readLines(file));
});

slowTest(
  "a replay's id names the recording that it played, and its part `test` the one that accepts its differences",
  async () => {
    const outside = write(stage.fresh(), 'Before.');
    const { execution } = await stage.ok(sessionArgs(['cat "$OUTSIDE"']), { OUTSIDE: outside });
    const replayOf = (target) => stage.ok(['replay', target], { OUTSIDE: write(outside, 'After.') });
    const first = await replayOf(execution);
    const again = await Promise.all([first.execution, first.project, `${first.execution}/test`].map(replayOf));
    expect([first, ...again].map(({ replay }) => replay)).toEqual(['changed', 'changed', 'changed', 'same']);
  },
);

slowTest('--no-record leaves none', async () => {
  const { execution } = await stage.ok([...sessionArgs(['true']), '--no-record']);
  expect(existsSync(stage.executionFile(execution, 'recording.jsonl'))).toBe(false);
  expect((await stage.error(['replay', execution])).detail).toContain('--no-record');
});

slowTest('a session that cannot be recorded passes all the same, and `replay` says why it has none', async () => {
  const project = stage.repository();
  write(`${project}/huge.bin`, Buffer.alloc(21e6));
  const { execution, outcome } = await stage.ok(sessionArgs(['true'], project));
  expect(outcome.status).toBe('completed');
  expect(await stage.error(['replay', execution])).toMatchObject({
    code: 'no_recording',
    detail: expect.stringContaining('more than 20 MB'),
  });
});
