/** @slow */
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, test } from '@jest/globals';
import { isRunning, killNow, processesOf, until } from '../../support/processes.js';
import { commandPrompt, write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
const DOWN = { server: null, worker: null, supervisor: null };

async function heldSession(env = {}) {
  const gate = stage.gate('turn');
  const session = stage.start(['session', 'start', stage.repository(), '--prompt', commandPrompt([gate.command])], env);
  await gate.reached();
  return { gate, session, id: await session.id() };
}

async function occupy(port) {
  const server = createServer((socket) => socket.destroy()).listen(port, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

test('commands that race to start it get one runtime, on loopback, which keeps histories for long', async () => {
  expect(await stage.runtime()).toEqual(DOWN);
  const [first, ...others] = await Promise.all([1, 2, 3, 4].map(() => stage.ok(['runtime', 'start'])));
  for (const other of others) expect(other).toEqual(first);
  expect(first.server).toMatchObject({
    address: expect.stringMatching(/^127\.0\.0\.1:\d+$/),
    ui: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/),
  });
  const { config } = await stage.temporal((client) =>
    client.workflowService.describeNamespace({ namespace: 'default' }),
  );
  expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBeGreaterThan(365 * 86_400);
});

test('a history tells its story in summaries, and can be searched by command and outcome', async () => {
  const { execution } = await stage.ok(['session', 'start', stage.repository(), '--prompt', 'Hello.']);
  await stage.temporal(async (client) => {
    const query = 'E2eCommand = "session start" AND E2eOutcome = "idle"';
    await until('the search to find it', async () => (await client.workflow.count(query)).count === 1);
    const { events } = await client.workflow.getHandle(execution).fetchHistory();
    const summaries = events.flatMap(({ userMetadata }) =>
      userMetadata?.summary ? JSON.parse(userMetadata.summary.data) : [],
    );
    expect(summaries).toEqual(
      expect.arrayContaining(['Round 1: Claude Code works on the prompt', 'End the session: idle']),
    );
  });
});

test('stop leaves jobs running and tells who waits; start goes on with them at the same address', async () => {
  const { gate, session, id } = await heldSession();
  const before = await stage.runtime();
  expect(await stage.ok(['runtime', 'stop'])).toEqual(DOWN);
  expect((await session.done).json.error).toMatchObject({ code: 'runtime_stopped', id });
  await stage.ok(['status']);
  expect(await stage.runtime()).toEqual(DOWN);
  expect(isRunning(stage.job(id, 'round-1').child)).toBe(true);
  gate.open();
  expect((await stage.ok(['runtime', 'start'])).server.ui).toBe(before.server.ui);
  expect((await stage.ok(['resume', id])).rounds).toHaveLength(1);
});

test('detached work goes on by itself after the worker and the server die, and status revives the supervisor', async () => {
  const { gate, session, id } = await heldSession();
  const { worker, server, supervisor } = await stage.runtime();
  await killNow(session.pid, supervisor.pid);
  await stage.ok(['status']);
  expect(await stage.runtime()).toMatchObject({ worker, server, supervisor: { pid: expect.any(Number) } });
  await killNow(worker.pid, server.pid);
  gate.open();
  await until('the result', () => readdirSync(stage.executionFile(id)).includes('result.json'));
  expect((await stage.ok(['resume', id])).end).toBe('idle');
});

test("work in flight outlives the loss of Temporal's database", async () => {
  const claude = stage.countedClaude();
  const { gate, id } = await heldSession(claude.env);
  await stage.ok(['runtime', 'stop']);
  for (const name of ['state.db', 'state.db-wal', 'state.db-shm'])
    rmSync(`${stage.home}/runtime/${name}`, { force: true });
  gate.open();
  expect((await stage.ok(['resume', id])).end).toBe('idle');
  expect(claude.starts()).toHaveLength(1);
});

test('a port that was taken is left for a free one, or, if the user insists on it, is an error', async () => {
  const { address } = (await stage.ok(['runtime', 'start'])).server;
  const port = Number(address.split(':')[1]);
  await stage.ok(['runtime', 'stop']);
  const squatter = await occupy(port);
  try {
    const error = await stage.error(['runtime', 'start'], { CONCORDE_E2E_PORT: String(port) });
    expect(error).toMatchObject({
      code: 'port_in_use',
      port,
      detail: expect.stringContaining('unset CONCORDE_E2E_PORT'),
    });
    expect(await stage.runtime()).toEqual(DOWN);
    expect((await stage.ok(['runtime', 'start'])).server.address).not.toBe(address);
  } finally {
    squatter.close();
  }
});

test('a runtime that cannot come back during the work is an error that says why, and the work can be resumed', async () => {
  const port = Number((await stage.ok(['runtime', 'start'])).server.address.split(':')[1]);
  await stage.ok(['runtime', 'stop']);
  const { gate, session, id } = await heldSession({ CONCORDE_E2E_PORT: String(port) });
  const { server, supervisor } = await stage.runtime();
  process.kill(supervisor.pid, 'SIGSTOP');
  await killNow(server.pid);
  const squatter = await until('the port', () => occupy(port).catch(() => null));
  process.kill(supervisor.pid, 'SIGCONT');
  const { json } = await session.done.finally(() => squatter.close());
  expect(json.error).toMatchObject({ code: 'port_in_use', id, detail: expect.stringContaining(`resume ${id}`) });
  gate.open();
  expect((await stage.ok(['resume', id])).end).toBe('idle');
});

test('with --cancel-on-exit, a stopped runtime ends the jobs and advises no resume', async () => {
  const gate = stage.gate('turn');
  const session = stage.start([
    'session',
    'start',
    stage.repository(),
    '--prompt',
    commandPrompt([gate.command]),
    '--cancel-on-exit',
  ]);
  await gate.reached();
  await stage.ok(['runtime', 'stop']);
  const { error } = (await session.done).json;
  expect(error).toMatchObject({ code: 'runtime_stopped', detail: expect.not.stringContaining('resume') });
  expect(processesOf(error.id)).toEqual([]);
  expect((await stage.error(['resume', error.id])).code).toBe('cancelled');
});

test('it stops by itself when it has had nothing to do, and not while work waits', async () => {
  await stage.ok(['runtime', 'stop']);
  const { gate, session } = await heldSession({ CONCORDE_E2E_IDLE_SECONDS: '2' });
  const parts = await stage.runtime();
  spawnSync('sleep', ['2.5']);
  expect(await stage.runtime()).toEqual(parts);
  gate.open();
  await session.done;
  await until('the runtime to stop', () => !Object.values(parts).some(({ pid }) => isRunning(pid)));
});

test('a `temporal` that is missing, cannot be installed or does not start is an error that says what to do', async () => {
  await stage.ok(['runtime', 'stop']);
  const missing = { code: 'temporal_missing', detail: expect.stringContaining('CONCORDE_E2E_TEMPORAL') };
  expect(await stage.error(['runtime', 'start'], { CONCORDE_E2E_TEMPORAL: stage.fresh() })).toEqual(missing);
  const installer = stage.program('micromamba', '#!/bin/sh\necho no channel >&2; exit 1').PATH.split(':')[0];
  const bare = { CONCORDE_E2E_TEMPORAL: undefined, XDG_CACHE_HOME: stage.fresh(), PATH: installer };
  expect(await stage.error(['runtime', 'start'], bare)).toEqual({
    ...missing,
    detail: expect.stringMatching(/no channel.*Install/),
  });

  const broken = write(stage.fresh(), '#!/bin/sh\necho unknown flag >&2; exit 1', 0o755);
  const error = await stage.error(['runtime', 'start'], { CONCORDE_E2E_TEMPORAL: broken });
  expect(error).toMatchObject({ code: 'runtime_failed', stderr: expect.stringContaining('unknown flag') });
  expect(await stage.runtime()).toEqual(DOWN);
});

test('a home that cannot be made is an error that names the setting', async () => {
  const error = await stage.error(['runtime', 'start'], { CONCORDE_E2E_HOME: `${write(stage.fresh(), '')}/home` });
  expect(error).toEqual({ code: 'home_unusable', detail: expect.stringContaining('CONCORDE_E2E_HOME') });
});
