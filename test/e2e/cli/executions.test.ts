import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { killNow, processesOf, until } from '../../support/processes.js';
import { readLines, write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

test('the same request attaches while it is open and is new work after; any other driver is refused', async () => {
  const { project, worktree } = await stage.prepare();
  const { gate, args } = stage.heldSession('attach', project);
  const claude = stage.countedClaude();
  const twins = [stage.start(args, claude.env), stage.start(args, claude.env)];
  const [id, sameId] = await Promise.all(twins.map((twin) => twin.id()));
  expect(sameId).toBe(id);
  for (const other of [
    ['run', project, '--via', 'driver'],
    ['session', 'start', worktree, '--prompt', 'Go.'],
  ]) {
    expect(await stage.error(other)).toMatchObject({
      code: 'project_busy',
      holder: id,
      detail: expect.stringContaining(`cancel ${id}`),
    });
  }
  gate.open();
  const [one, two] = await Promise.all(twins.map((twin) => twin.done));
  expect(two.json).toEqual(one.json);
  expect(claude.starts()).toHaveLength(1);
  expect((await stage.ok(args, claude.env)).execution).not.toBe(id);
  expect(claude.starts()).toHaveLength(2);
});

test.each([
  ['SIGINT', 130],
  ['SIGHUP', 129],
])('%s leaves the work running and says how to go on', async (signal, status) => {
  const { gate, args } = stage.heldSession('interrupted');
  const session = stage.start(args);
  const id = await session.id();
  await gate.reached();
  session.child.kill(signal);
  expect(await session.done).toMatchObject({
    status,
    stderr: expect.stringContaining(`resume ${id}`),
    json: { error: { code: 'interrupted', id } },
  });
  gate.open();
  expect((await stage.ok(['resume', id])).end).toBe('idle');
});

test.each(['SIGTERM', 'SIGKILL'])('with --cancel-on-exit, %s cancels the work', async (signal) => {
  const { gate, args } = stage.heldSession('ci');
  const session = stage.start([...args, '--cancel-on-exit']);
  const id = await session.id();
  await gate.reached();
  session.child.kill(signal);
  expect((await session.done).json?.error.code).toBe(signal === 'SIGTERM' ? 'cancelled' : undefined);
  expect((await stage.error(['resume', id])).code).toBe('cancelled');
  expect(processesOf(id)).toEqual([]);
});

test('a project that vanishes ends its execution with project_gone, and is not made again', async () => {
  const { gate, args, project } = stage.heldSession('vanishing');
  const session = stage.start(args);
  const id = await session.id();
  await gate.reached();
  rmSync(project, { recursive: true });
  expect((await session.done).json.error.code).toBe('project_gone');
  expect(processesOf(id)).toEqual([]);
  expect(() => readdirSync(project)).toThrow('ENOENT');
});

test('resume --refresh-env gives the rounds to come the new key, and the old one stays redacted', async () => {
  const env = stage.tinyClaude((kit) => {
    kit.answer({ result: process.env.PGPASSWORD });
    if (kit.round === 1) kit.forever();
  });
  const { id } = await stage.ok(['session', 'start', stage.repository(), '--prompt', 'Go.', '--detach'], {
    ...env,
    PGPASSWORD: 'old-key-1',
  });
  await until('the first answer', () => readLines(stage.executionFile(id, 'jobs/round-1/stdout.times')).length > 0);
  await stage.ok(['resume', id, '--refresh-env', '--detach'], { ...env, PGPASSWORD: 'new-key-2' });
  await killNow(stage.job(id, 'round-1').keeper);
  const { rounds } = await stage.ok(['resume', id]);
  expect(readLines(env.CLAUDE_CALLS).map((line) => JSON.parse(line).env.PGPASSWORD)).toEqual([
    'old-key-1',
    'new-key-2',
  ]);
  expect(rounds.map(({ result }) => result.text)).toEqual(['[PGPASSWORD]', '[PGPASSWORD]']);
});

test('an open execution whose folder is deleted is ended, and holds up nothing', async () => {
  const { gate, args } = stage.heldSession('orphan');
  const { id } = await stage.ok([...args, '--detach']);
  await gate.reached();
  rmSync(stage.executionFile(id), { recursive: true });
  expect((await stage.ok(['session', 'start', stage.repository(), '--prompt', 'Hello.'])).end).toBe('idle');
  await until('its end', () => processesOf(id).length === 0 && readdirSync(`${stage.home}/open`).length === 0);
});

test('an execution that cannot be read, or is from a newer version, hides no other', async () => {
  await stage.ok(['session', 'start', stage.repository(), '--prompt', 'Hello.']);
  const id = 'run-20990101-000000-abcdef';
  write(stage.executionFile(id, 'execution.json'), { version: 99 });
  write(stage.executionFile(id, 'result.json'), {});
  const { executions } = await stage.ok(['status']);
  rmSync(stage.executionFile(id), { recursive: true });
  expect(executions.length).toBeGreaterThan(1);
  expect(executions.at(-1)).toMatchObject({ id, state: 'unreadable', detail: expect.stringContaining('newer') });
});
