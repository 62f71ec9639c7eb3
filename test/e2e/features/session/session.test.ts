import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { NAMED } from '../../../support/named.js';
import { processesOf, until } from '../../../support/processes.js';
import { commandPrompt, DETACHED_RUN, readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { NO_WORK } from '../../../support/workers.js';

const stage = useStage();

const start = (env, ...args) => stage.ok(['session', 'start', stage.repository(), '--prompt', 'Go.', ...args], env);

test('a run left running wakes the real Claude Code once, and the session can be shown while it runs and after a move', async () => {
  const { project } = await stage.prepare();
  const gate = stage.gate('task-validation');
  const prompt = commandPrompt([DETACHED_RUN]);
  const session = stage.start(['session', 'start', project, '--prompt', prompt]);
  await stage.untilStep(await session.id(), /Wait for task-validation/);
  const sessions = `${project}/.concorde/runs/e2e/sessions`;
  const directory = `${sessions}/${readdirSync(sessions)[0]}`;
  expect(directory).toMatch(/\/\d{4}-\d\d-\d\dT\d{6}\.\d{6}Z$/);
  expect(await stage.ok(['session', 'show', directory])).toMatchObject({
    end: null,
    rounds: [{ actions: [{ tool: 'Bash', target: DETACHED_RUN }] }],
  });
  gate.open();

  const { json } = await session.done;
  const [{ run, status }] = (await stage.ok(['watch', project])).runs;
  expect(json).toEqual(readJson(`${directory}/session.json`));
  expect(Object.keys(json).slice(0, 9)).toEqual([
    'project',
    'session_id',
    'prompt',
    'started_at',
    'ended_at',
    'end',
    'rounds',
    'cost_usd',
    'final',
  ]);
  expect(json).toMatchObject({ project, prompt, end: 'idle', cost_usd: json.rounds[1].result.cost_usd });
  const result = expect.objectContaining({ subtype: 'success' });
  const spent = (answers) => ({
    cost_usd: expect.closeTo(0.006 * answers, 6),
    tokens: { input: 1000 * answers, output: 100 * answers, cache_read: 0, cache_write: 0 },
  });
  expect(json.rounds).toEqual([
    { round: 1, log: `${directory}/round-1.jsonl`, exit: 0, result, actions: 1, woke_for: [run], ...spent(2) },
    { round: 2, log: `${directory}/round-2.jsonl`, exit: 0, result, actions: 0, woke_for: [], ...spent(1) },
  ]);
  expect(json).toMatchObject({
    ...spent(3),
    cost_complete: true,
    workers_cost_usd: null,
    outcome: { status: 'completed' },
  });
  expect(json.final).toContain(`command run ${run} (task-validation, workspace adopt) ended ${status}`);
  expect(json.final).toContain(`/tasks/adopt/workspace/runs/${run}/result.json`);

  const moved = stage.fresh();
  renameSync(directory, moved);
  const shown = await stage.ok(['session', 'show', moved]);
  expect(shown.rounds.map((round) => round.session_id)).toEqual([json.session_id, json.session_id]);
  expect(shown.rounds[1]).toMatchObject({ texts: [json.final], result: json.rounds[1].result });
  expect((await stage.error(['session', 'show', directory])).code).toBe('no_session');
});

describe('the prompt', () => {
  const long = 'A line of a long request, with é and 😀.\n'.repeat(25_000);

  test.each([
    ['a BOM and CRLF', '\uFEFFOne.\r\n\r\nTwo.\r\n', 'One.\n\nTwo.\n'],
    ['a leading dash and shell syntax', '--help $(touch x) "\'', '--help $(touch x) "\''],
    ['over 1 MB', long, long],
  ])('arrives whole at the model with %s', async (_kind, content, expected) => {
    const record = await stage.ok([
      'session',
      'start',
      stage.repository(),
      '--prompt-file',
      write(stage.fresh(), content),
    ]);
    expect(record.final).toContain(createHash('sha256').update(expected).digest('hex'));
    expect(record.prompt === expected).toBe(true);
  });

  test.each([
    ['is missing', () => stage.fresh(), /ENOENT/],
    ['is a directory', () => stage.dir, /EISDIR/],
    ['is UTF-16', () => write(stage.fresh(), Buffer.from('\uFEFFGo.', 'utf16le')), /UTF-8/],
    ['is blank', () => write(stage.fresh(), '\uFEFF\r\n'), /empty/],
    ['has no end', () => '/dev/zero', /larger than 8 MB/],
  ])('is refused when its file %s', async (_kind, file, detail) => {
    const project = stage.repository();
    const error = await stage.error(['session', 'start', project, '--prompt-file', file()]);
    expect(error).toMatchObject({ code: 'invalid_input', detail: expect.stringMatching(detail) });
    expect(readdirSync(project)).toEqual(['.git']);
  });
});

test('refuses a mistyped project, a broken binding and a missing `claude`, and makes nothing', async () => {
  const missing = stage.fresh();
  expect((await stage.error(['session', 'start', missing, '--prompt', 'Go.'])).code).toBe('no_project');
  expect(existsSync(missing)).toBe(false);
  const project = stage.repository();
  const args = ['session', 'start', project, '--prompt', 'Go.'];
  expect(await stage.error(args, { PATH: missing })).toEqual({
    code: 'command_failed',
    detail: expect.stringContaining('claude is installed'),
  });
  const file = write(`${project}/.concorde/workspace.json`, { concorde: 7 });
  expect(await stage.error(args)).toMatchObject({ code: 'binding_invalid', file });
  expect(readdirSync(`${project}/.concorde`)).toEqual(['workspace.json']);
});

test('a round gets its flags, the wait ceiling and the cost cap, and nothing of an enclosing session', async () => {
  const env = stage.tinyClaude((kit) => kit.answer());
  await start({ ...env, CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'outer' }, '--max-cost', '2.5');
  const { argv, message, env: seen } = readJson(env.CLAUDE_CALLS);
  expect(message).toBe('Go.');
  expect(argv).toEqual([
    ...['-p', '--session-id', expect.stringMatching(/^[0-9a-f-]{36}$/)],
    ...['--append-system-prompt', expect.stringMatching(/headless.*\n\n.*EnterWorktree/s)],
    ...[
      '--output-format',
      'stream-json',
      '--verbose',
      '--settings',
      expect.stringContaining('"sandbox":{"enabled":false}'),
      '--max-budget-usd',
      '2.500000',
    ],
    ...'--allowedTools Bash Read Write Edit Glob Grep Skill TodoWrite EnterWorktree ExitWorktree'.split(' '),
  ]);
  expect(seen.CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS).toBe('0');
  expect([seen.CLAUDECODE, seen.CLAUDE_CODE_SESSION_ID]).toEqual([undefined, undefined]);
});

test.each(['--version', '--checkout=x is broken', '--quiet'])('the prompt %s is a prompt', async (prompt) => {
  const env = stage.tinyClaude((kit) => kit.answer({ result: kit.message }));
  expect((await stage.ok(['session', 'start', stage.repository(), '--prompt', prompt], env)).final).toBe(prompt);
});

test("a session that cleans its repository keeps its log, and has its caller's umask", async () => {
  const project = stage.repository();
  const prompt = commandPrompt(['git status --porcelain >../status', 'git clean -fdxq', 'umask']);
  const via = ['sh', '-c', 'umask 077; exec "$@"', 'sh'];
  const record = await stage.ok(['session', 'start', project, '--prompt', prompt], {}, { via });
  expect(record).toMatchObject({ end: 'idle', final: 'Done.\n0077', rounds: [{ actions: 3 }] });
  expect(readLines(`${project}/../status`)).toEqual([]);
});

test('a project in which no log can be kept is an error that says so', async () => {
  const project = stage.repository();
  write(`${project}/.concorde`, '');
  const error = await stage.error(['session', 'start', project, '--prompt', 'Go.']);
  expect(error).toEqual({
    code: 'invalid_input',
    detail: expect.stringContaining('logs cannot be kept'),
    ...NO_WORK,
    ...NAMED,
  });
});

describe('how a session ends', () => {
  test("exited in a second round, with both rounds' files, the first one's answer, and the run that still lives", async () => {
    const record = await start(
      stage.tinyClaude(async (kit) => {
        const run = kit.writeRun('unbound/<id>');
        if (kit.round === 1) return kit.answer();
        await kit.holdRun(run, 100);
        console.error('It broke.');
        process.exit(3);
      }),
    );
    expect(record).toMatchObject({ end: 'exited', final: 'answer 1', cost_usd: 1, session_id: 'tiny-session' });
    expect(record.rounds[1]).toMatchObject({
      exit: 3,
      stderr: 'It broke.\n',
      woke_for: [],
      left_behind: [expect.any(String)],
    });
    expect(readdirSync(record.directory)).toEqual([
      'round-1.err',
      'round-1.jsonl',
      'round-2.err',
      'round-2.jsonl',
      'session.json',
    ]);
    expect(processesOf(record.execution)).toHaveLength(1);
    await stage.ok(['cancel', record.execution]);
    expect(processesOf(record.execution)).toEqual([]);
  });

  test('stopped at --max-cost, with no further round and no run left', async () => {
    const env = stage.tinyClaude(async (kit) => kit.answer(await kit.holdRun(kit.writeRun('lobby/<id>'), 100)));
    const record = await start(env, '--max-cost', '1');
    expect(record).toMatchObject({
      end: 'exited',
      rounds: [{ stopped: 'max_cost', left_behind: [expect.any(String)] }],
    });
    expect(processesOf(record.execution)).toEqual([]);
  });

  test('rounds_exhausted, when the last round leaves a run too', async () => {
    const env = stage.tinyClaude((kit) => {
      kit.writeRun('unbound/<id>');
      kit.answer();
    });
    const record = await start(env, '--rounds', '2', '--max-cost', '5');
    expect(record).toMatchObject({ end: 'rounds_exhausted', cost_usd: 2 });
    expect(record.rounds[1]).toMatchObject({
      woke_for: [],
      left_behind: [expect.not.stringMatching(record.rounds[0].woke_for[0])],
    });
    const calls = readLines(env.CLAUDE_CALLS).map((line) => JSON.parse(line).argv.join(' '));
    expect(calls).toEqual([
      expect.any(String),
      expect.stringMatching(/--resume tiny-session .*--max-budget-usd 4\.0/s),
    ]);
  });

  test('wait_exceeded, with the record written and the run left going', async () => {
    const env = stage.tinyClaude(async (kit) => {
      await kit.holdRun(kit.writeRun('lobby/<id>'), 100);
      kit.answer();
    });
    const error = await stage.error(
      ['session', 'start', stage.repository(), '--prompt', 'Go.', '--wait-limit', '0.5'],
      env,
    );
    expect(error).toMatchObject({ code: 'wait_exceeded', progress: expect.stringMatching(/lobby.*status\.json$/) });
    const record = readJson(error.session);
    expect(record).toMatchObject({ end: 'wait_exceeded', progress: error.progress, rounds: [{ woke_for: [] }] });
    expect(processesOf(record.execution)).toHaveLength(1);
  });
});

test('a log that cannot be read is told of: it withholds no result, and `session show` gives an error', async () => {
  const gate = stage.gate('unreadable');
  const command = stage.start(['session', 'start', stage.repository(), '--prompt', commandPrompt([gate.command])]);
  await gate.reached();
  const file = stage.executionFile(await command.id(), 'progress.json');
  write(file, { ...readJson(file), log: stage.dir });
  await until('the excuse', () => command.output.stderr.includes('Progress cannot be shown: EISDIR'));
  gate.open();
  const { status, json } = await command.done;
  expect([status, json.end]).toEqual([0, 'idle']);
  rmSync(json.rounds[0].log);
  mkdirSync(json.rounds[0].log);
  expect((await stage.error(['session', 'show', json.directory])).detail).toContain('EISDIR');
});
