// Revives the server and the worker, so that detached work goes on, and stops both after a long rest.
// It adopts the parts that it finds alive, and leaves them running when it is ended itself.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Execution } from '../activities/executions/execution.js';
import { openFolder } from '../activities/executions/home.js';
import { tryLock } from '../activities/files/flock.js';
import { packageFile } from '../activities/files/package.js';
import { modifiedAt, readExcerpt } from '../activities/files/paths.js';
import { E2eError, isDiskFull, toErrorBody } from '../domain/errors.js';
import type { Argv } from '../domain/job.js';
import type { Environment } from '../domain/secrets.js';
import { logOf, startPart, stopPart } from './parts.js';
import { type Build, RuntimeFiles } from './records.js';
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
/** A part that has been started this often in a row without the runtime coming up will not do so at the next try. */
const MOST_STARTS = 3;
const PAUSE_AFTER_FAILURE_MS = 5000;

const settings: SupervisorSettings = JSON.parse(process.argv[2] ?? '');
const files = new RuntimeFiles(settings.home);
const starts = { server: 0, worker: 0 };

function countStart(part: 'server' | 'worker'): void {
  starts[part] += 1;
  if (starts[part] <= MOST_STARTS) return;
  starts[part] = 0;
  const log = logOf(files, part);
  const detail = `The ${part} ended ${MOST_STARTS} times before it was ready. Its log, ${log}, says why; mend that and try again.`;
  throw new E2eError('runtime_failed', detail, { log, stderr: readExcerpt(log) });
}

/** The server's address, or null if it ended as soon as it was started. */
async function keepServer(server: ServerSettings): Promise<string | null> {
  const live = files.live('server');
  if (live) return `${LOOPBACK}:${live.port}`;
  countStart('server');
  // One that has no record would hold the ports.
  await stopPart(files, 'server');
  const ports = await choosePorts(server, files.read('server'));
  const env = { HOME: files.file(''), TEMPORAL_VERSION_CHECK_DISABLED: '1', PATH: process.env.PATH ?? '' };
  const started = await startPart(files, 'server', serverCommand(server, ports, files.file('state.db')), env);
  if (started === null) return null;
  files.write('server', { process: started, ...ports });
  return `${LOOPBACK}:${ports.port}`;
}

async function keepWorker(address: string): Promise<void> {
  const key = [settings.build.id, address, settings.service.outside?.settingsDigest ?? ''].join(' ');
  if (files.live('worker')?.key === key) return;
  countStart('worker');
  const argv: Argv = [process.execPath, packageFile('dist/worker.cjs'), settings.home, address];
  const started = await startPart(files, 'worker', argv, process.env as Environment);
  if (started) files.write('worker', { process: started, key });
}

async function keepParts(): Promise<void> {
  const address = settings.server ? await keepServer(settings.server) : settings.service.outside?.address;
  if (address) await keepWorker(address);
  // A server counts as having come up only once it has outlived a few ticks with a worker on it.
  if (files.workerIsReady) starts.worker = 0;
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

// The lock keeps a command from starting new parts while we stop the old. One that found us alive just before revives us.
const mayStop = (): boolean =>
  !existsSync(files.file('')) || (isIdle() && tryLock(files.file('control.lock')) !== null);

async function main(): Promise<void> {
  while (!mayStop()) {
    try {
      await keepParts();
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
  await stopPart(files, 'worker');
  await stopPart(files, 'server');
}

void main().then(() => process.exit(0));
