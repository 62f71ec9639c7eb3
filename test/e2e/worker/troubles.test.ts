/** @slow */
// The embedded runtime on a machine where things go wrong around it.
import { execFile, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  closeSync,
  cpSync,
  existsSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeSync,
} from 'node:fs';
import { promisify } from 'node:util';
import { afterEach, expect, test } from '@jest/globals';
import { shellClaude } from '../../support/campaigns.js';
import { slowTest } from '../../support/chaos.js';
import { prepareForOwners, tinyLive } from '../../support/owners.js';
import { isRunning, killNow, until } from '../../support/processes.js';
import { ROOT, readJson, write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
afterEach(() => stage.ok(['runtime', 'stop']));

const database = () => `${stage.home}/runtime/state.db`;

/** Another installation of this build. `rank` makes it a different build. */
function installed(rank) {
  const root = stage.fresh('package');
  for (const part of ['dist', 'package.json']) cpSync(`${ROOT}/${part}`, `${root}/${part}`, { recursive: true });
  symlinkSync(`${ROOT}/node_modules`, `${root}/node_modules`);
  const own = readJson(`${root}/dist/build.json`);
  if (rank) write(`${root}/dist/build.json`, { ...own, id: root, rank: { ...own.rank, ...rank } });
  return root;
}

async function cliOf(root, args, env) {
  const options = { env: { ...stage.env, ...env } };
  const ran = await promisify(execFile)(process.execPath, [`${root}/dist/cli.cjs`, ...args], options).catch((e) => e);
  return JSON.parse(ran.stdout);
}

async function heldSession(root = ROOT) {
  const gate = stage.gate('held');
  const claude = shellClaude(stage, gate.command);
  const args = ['session', 'start', stage.repository(), '--prompt', 'Go.', '--detach'];
  const { id } = await cliOf(root, args, claude.env);
  await gate.reached();
  return { id, gate, claude };
}

test('a newer build replaces the worker and takes over its work; an older one does not, even if built later', async () => {
  const [newer, older] = [installed({ version: '99.0.0' }), installed({ version: '0.0.1', builtAt: Date.now() })];
  const { id, gate } = await heldSession();
  const before = await stage.runtime();
  expect(await cliOf(older, ['runtime', 'start'])).toEqual(before);
  const after = await cliOf(newer, ['runtime', 'start']);
  expect([after.server, isRunning(before.worker.pid), isRunning(after.worker.pid)]).toEqual([
    before.server,
    false,
    true,
  ]);
  expect(await stage.ok(['runtime', 'start'])).toEqual(after);
  await killNow(after.supervisor.pid, after.worker.pid);
  expect(await stage.error(['resume', id])).toMatchObject({
    code: 'runtime_mismatch',
    detail: expect.stringContaining(newer),
  });
  gate.open();
  expect(await cliOf(newer, ['resume', id])).toMatchObject({ end: 'idle', rounds: [{ exit: 0 }] });
});

test('when the package is moved, the runtime says so, and the next command takes the work over', async () => {
  const root = installed();
  const { id, gate, claude } = await heldSession(root);
  renameSync(root, `${root}-moved`);
  const failure = `${stage.home}/runtime/failure.json`;
  await until('the runtime to notice', () => existsSync(failure));
  expect(readJson(failure).detail).toContain(root);
  gate.open();
  await cliOf(`${root}-moved`, ['status']);
  await until('the result', () => existsSync(stage.executionFile(id, 'result.json')));
  expect([(await stage.ok(['resume', id])).end, claude.calls().length]).toEqual(['idle', 1]);
});

test('while its keeper cannot start, status says why, and the work goes on once it can', async () => {
  const root = installed();
  await cliOf(root, ['runtime', 'start']);
  write(`${root}/dist/keeper.cjs`, 'process.exit(1)');
  const args = ['session', 'start', stage.repository(), '--prompt', 'Go.', '--detach'];
  const { id } = await cliOf(root, args, shellClaude(stage).env);
  const stepOf = async () => (await stage.ok(['status', id])).executions[0].step;
  await until('the cause', async () => /^Held up: The keeper did not start/.test(await stepOf()));
  cpSync(`${ROOT}/dist/keeper.cjs`, `${root}/dist/keeper.cjs`);
  expect((await stage.ok(['resume', id])).end).toBe('idle');
});

function overwrite(from) {
  const descriptor = openSync(database(), 'r+');
  const size = statSync(database()).size - from;
  writeSync(descriptor, randomBytes(size), 0, size, from);
  closeSync(descriptor);
  for (const suffix of ['-wal', '-shm']) rmSync(database() + suffix, { force: true });
}

/** The server starts on such a file, and fails only once it looks at a workflow. */
const SPOIL_A_TABLE = `
import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
pages = db.execute("select rootpage from sqlite_master where tbl_name in ('executions', 'current_executions')").fetchall()
db.close()
with open(sys.argv[1], 'r+b') as file:
    for (page,) in pages:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
`;

test.each([
  ['its header', () => overwrite(0)],
  ['all but its first page', () => overwrite(4096)],
  ['only its workflows', () => expect(spawnSync('python3', ['-c', SPOIL_A_TABLE, database()]).status).toBe(0)],
])('a database with %s damaged is set aside, and open work goes on', async (_what, damage) => {
  const { id, gate, claude } = await heldSession();
  await stage.ok(['runtime', 'stop']);
  const setAside = () => readdirSync(`${stage.home}/runtime`).filter((name) => /^state\.db\.damaged.*Z$/.test(name));
  const before = setAside().length;
  damage();
  gate.open();
  expect([(await stage.ok(['resume', id])).end, claude.calls().length]).toEqual(['idle', 1]);
  expect(setAside()).toHaveLength(before + 1);
});

test('a server that is killed while it makes its database starts again', async () => {
  const home = { CONCORDE_E2E_HOME: stage.fresh('home') };
  const runtime = `${home.CONCORDE_E2E_HOME}/runtime`;
  const starting = stage.start(['runtime', 'start'], home);
  try {
    await until('the database', () => existsSync(`${runtime}/server.json`) && existsSync(`${runtime}/state.db`));
    await killNow(readJson(`${runtime}/server.json`).process.pid);
    expect((await starting.done).json).toMatchObject({ worker: { pid: expect.any(Number) } });
  } finally {
    await stage.ok(['runtime', 'stop'], home);
  }
});

const hasNamespaces = spawnSync('unshare', ['--map-user=54321', 'true']).status === 0;
const inNamespace = hasNamespaces ? slowTest : (title) => test.skip(`${title} (needs user namespaces)`, () => {});

inNamespace('a user whom /etc/passwd lacks can run a session', async () => {
  const args = ['session', 'start', stage.repository(), '--prompt', 'Go.'];
  const via = ['unshare', '--map-user=54321', '--map-group=54321'];
  expect((await stage.ok(args, shellClaude(stage).env, { via })).end).toBe('idle');
});

inNamespace('with no inotify instance left, live sessions get their prompts', async () => {
  const { project } = await prepareForOwners(stage);
  await stage.ok(['runtime', 'stop']);
  // The limit is that of the new namespace alone.
  const via = [
    'unshare',
    '--map-root-user',
    'sh',
    '-c',
    'echo 0 >/proc/sys/user/max_inotify_instances && exec "$@"',
    'sh',
  ];
  expect((await stage.ok(['owners', project, '--grace', '1'], tinyLive(stage), { via })).status).toBe('passed');
});
