// Revives the server and the worker, so that detached work goes on, and stops both after a long rest.
// It adopts the components that it finds alive, and leaves them running when it is ended itself.

import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { E2eError, isDiskFull, toErrorBody } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import type { Argv } from '../domain/protocol/job.js';
import { Execution } from '../engine/executions/execution.js';
import { openFolder } from '../engine/executions/home.js';
import { tryLock } from '../system/files/flock.js';
import { packageFile, packageGone } from '../system/files/package.js';
import { modifiedAt, readExcerpt } from '../system/files/paths.js';
import type { Build } from './build.js';
import { logOf, startComponent, stopComponent } from './components.js';
import { Database } from './database.js';
import { RuntimeFiles } from './records.js';
import { choosePorts, LOOPBACK, type ServerSettings, serverCommand } from './server.js';
import type { Service } from './service.js';

export interface SupervisorSettings {
  home: string;
  build: Build;
  service: Service;
  server: ServerSettings | null;
  idleSeconds: number;
}

const TICK_MS = 200;
const STARTING_MS = 60_000;
/** A component that has been started this often in a row without the runtime coming up will not do so at the next try. */
const MAX_STARTS = 3;
const PAUSE_AFTER_FAILURE_MS = 5000;

const settings: SupervisorSettings = JSON.parse(process.argv[2] ?? '');
const files = new RuntimeFiles(settings.home);
const database = new Database(files);
const starts = { server: 0, worker: 0 };

function countStart(component: 'server' | 'worker'): void {
  starts[component] += 1;
  if (starts[component] <= MAX_STARTS) return;
  starts[component] = 0;
  const log = logOf(files, component);
  const detail = `The ${component} ended ${MAX_STARTS} times before it was ready. Its log, ${log}, says why; mend that and try again.`;
  throw new E2eError('runtime_failed', detail, { log, stderr: readExcerpt(log) });
}

/** The server's address, or null if it ended as soon as it was started. */
async function keepServer(server: ServerSettings): Promise<string | null> {
  const live = files.live('server');
  const trouble = database.trouble();
  if (live && trouble === null) return `${LOOPBACK}:${live.port}`;
  // One that has no record would hold the ports.
  await stopComponent(files, 'server');
  // A worker sets up the namespace as it starts, and must do so for a new database.
  if (database.prepare(trouble)) await stopComponent(files, 'worker');
  countStart('server');
  const ports = await choosePorts(server, files.read('server'));
  // Go finds no user for an id that /etc/passwd lacks, unless HOME and USER are set.
  const env = {
    HOME: files.file(''),
    USER: 'concorde-e2e',
    TEMPORAL_VERSION_CHECK_DISABLED: '1',
    GOGC: '400',
    PATH: process.env.PATH ?? '',
  };
  const started = await startComponent(files, 'server', serverCommand(server, ports, database.file), env);
  if (started === null) return null;
  files.write('server', { process: started, ...ports });
  return `${LOOPBACK}:${ports.port}`;
}

async function keepWorker(address: string): Promise<void> {
  const key = [settings.build.id, address, settings.service.outside?.settingsDigest ?? ''].join(' ');
  if (files.live('worker')?.key === key) return;
  countStart('worker');
  const argv: Argv = [process.execPath, packageFile('dist/worker.cjs'), settings.home, address];
  const started = await startComponent(files, 'worker', argv, process.env as Environment);
  if (started) files.write('worker', { process: started, key });
}

async function keepComponents(): Promise<void> {
  const gone = packageGone();
  if (gone) {
    await stopComponent(files, 'worker');
    throw gone;
  }
  const address = settings.server ? await keepServer(settings.server) : settings.service.outside?.address;
  if (address) await keepWorker(address);
  // A server counts as having come up only once it has outlived a few ticks with a worker on it.
  if (files.workerIsReady) starts.worker = 0;
  if (files.workerIsReady) database.markWhole();
  if (files.workerIsReady && Date.now() - (modifiedAt(files.file('server.json')) ?? 0) > 5 * TICK_MS) {
    starts.server = 0;
    files.remove('failure');
  }
}

const startedAt = Date.now();

/** The folder of the open executions changes whenever one begins or ends. */
const isIdle = (): boolean =>
  Execution.openIds(settings.home).length === 0 &&
  (files.workerIsReady || Date.now() - startedAt > STARTING_MS) &&
  Date.now() - Math.max(startedAt, modifiedAt(openFolder(settings.home)) ?? 0) > settings.idleSeconds * 1000;

// The lock keeps a command from starting new components while we stop the old. One that found us alive just before revives us.
const mayStop = (): boolean =>
  !existsSync(files.file('')) || (isIdle() && tryLock(files.file('control.lock')) !== null);

async function main(): Promise<void> {
  while (!mayStop()) {
    try {
      await keepComponents();
      await sleep(TICK_MS);
    } catch (error) {
      try {
        files.write('failure', toErrorBody(error));
      } catch (unwritten) {
        if (!isDiskFull(unwritten) && existsSync(files.file(''))) throw unwritten;
      }
      await sleep(PAUSE_AFTER_FAILURE_MS);
    }
  }
  await stopComponent(files, 'worker');
  await stopComponent(files, 'server');
}

void main().then(() => process.exit(0));
