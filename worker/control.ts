// How commands start, inspect and stop the runtime.

import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { E2eError, type ErrorBody } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import type { RuntimeStatus } from '../domain/results/runtime.js';
import { Execution } from '../engine/executions/execution.js';
import { makeHome } from '../engine/executions/home.js';
import { MIN_SPACE_TO_START, requireSpace } from '../system/files/disk.js';
import { waitForLock } from '../system/files/flock.js';
import { readIntact } from '../system/files/json.js';
import { packageFile, packageGone } from '../system/files/package.js';
import { isDirectory, readExcerpt } from '../system/files/paths.js';
import { findProgram } from '../system/processes/programs.js';
import type { Build } from './build.js';
import { isNewer, thisBuild } from './build.js';
import { logOf, startComponent, stopComponent } from './components.js';
import { RuntimeFiles } from './records.js';
import { LOOPBACK } from './server.js';
import { connectionSettings, EMBEDDED, findService, type Service } from './service.js';
import { supervisorSettings } from './settings.js';

const STARTUP_SECONDS = 90;

export class Runtime {
  readonly #files: RuntimeFiles;

  constructor(
    readonly home: string,
    private readonly environment: Environment,
    private readonly say: (line: string) => void = () => {},
  ) {
    this.#files = new RuntimeFiles(home);
  }

  get isSupervised(): boolean {
    return this.#files.live('supervisor') !== null;
  }

  get isUp(): boolean {
    const service = this.#files.live('supervisor')?.service;
    return (
      service !== undefined &&
      this.#files.workerIsReady &&
      (service.outside !== null || this.#files.live('server') !== null)
    );
  }

  /** Why the runtime does not come up, if it has said so. */
  get failure(): ErrorBody | null {
    const failure = this.#files.read('failure');
    return failure === null || this.isUp ? null : failure;
  }

  get wasStopped(): boolean {
    return this.#files.read('stopped') !== null;
  }

  /** Makes sure that a runtime of this build, or of a newer one, serves the caller's service. Returns the service's name. */
  async start(): Promise<string> {
    const service = await findService(this.environment);
    if (this.#isSupervisedFor(service) && this.isUp) return service.name;
    await this.#supervise(service);
    try {
      await this.#untilUp(service);
    } catch (error) {
      // Work in flight keeps a supervisor that tries on. Without any, nothing is left behind.
      if (Execution.openIds(this.home).length === 0) await this.#withControl(() => this.#stopComponents());
      throw error;
    }
    return service.name;
  }

  /** Starts a supervisor in place of one that is gone, or whose package is, and does not wait for the rest. */
  async revive(): Promise<void> {
    const isStranded = this.#files.read('failure')?.missing !== undefined && packageGone() === null;
    if (!this.isSupervised || isStranded) await this.#supervise(await findService(this.environment), true);
  }

  /** Jobs go on, and their workflows with the next start. */
  async stop(): Promise<void> {
    if (!isDirectory(this.#files.file(''))) return;
    await this.#withControl(async () => {
      await stopComponent(this.#files, 'supervisor');
      try {
        this.#files.write('stopped', true);
      } finally {
        await this.#stopComponents();
      }
    });
  }

  status(): RuntimeStatus {
    const [supervisor, server, worker] = [
      this.#files.live('supervisor'),
      this.#files.live('server'),
      this.#files.live('worker'),
    ];
    const outside = (supervisor || worker) && this.#files.read('supervisor')?.service.outside;
    const embedded = server && {
      pid: server.process.pid,
      address: `${LOOPBACK}:${server.port}`,
      ui: `http://${LOOPBACK}:${server.uiPort}`,
    };
    return {
      server: outside ? { pid: null, address: outside.address, ui: outside.ui } : embedded,
      worker: worker && { pid: worker.process.pid },
      supervisor: supervisor && { pid: supervisor.process.pid },
    };
  }

  /** The page of an execution in the Temporal UI, while there is one. */
  linkTo({ record }: Execution): string | null {
    const service = this.#files.read('supervisor')?.service;
    const ui = service?.name === record.service && this.status().server?.ui;
    return ui ? `${ui}/namespaces/${encodeURIComponent(service.namespace)}/workflows/${record.id}` : null;
  }

  #isSupervisedFor(service: Service): boolean {
    const running = this.#files.live('supervisor');
    if (running === null || !isDeepStrictEqual(running.service, service)) return false;
    return running.build.id === thisBuild().id || isNewer(running.build, thisBuild());
  }

  /** A newer runtime that is down for now may have left histories that this build cannot replay. */
  #requireNoDowngrade(): void {
    const last = this.#files.read('supervisor');
    const [id] = Execution.openIds(this.home);
    if (id === undefined || last?.root === undefined || this.wasStopped) return;
    const cli = join(last.root, 'dist/cli.cjs');
    const isThere = readIntact<Build>(join(last.root, 'dist/build.json'))?.id === last.build.id;
    if (!isThere || last.build.id === thisBuild().id || !isNewer(last.build, thisBuild())) return;
    const detail = `${id} is unfinished, and a newer concorde-e2e worked on it. Go on with ${cli}, or run \`concorde-e2e runtime stop\` to let this one try.`;
    throw new E2eError('runtime_mismatch', detail, { id });
  }

  #requireSameService(service: Service): void {
    const bound = Execution.allOpen(this.home)
      .map(({ record }) => record)
      .find((record) => record.service !== service.name);
    if (bound === undefined) return;
    const advice =
      bound.service === EMBEDDED ? 'Unset TEMPORAL_ADDRESS' : 'Set TEMPORAL_ADDRESS and the namespace as they were';
    const detail = `${bound.id} is unfinished on the service "${bound.service}", and this command is set for "${service.name}". ${advice} to finish or cancel it, or use another CONCORDE_E2E_HOME.`;
    throw new E2eError('runtime_mismatch', detail, { id: bound.id });
  }

  async #supervise(service: Service, unlessStopped = false): Promise<void> {
    const files = this.#files;
    // A supervisor whose components fail is replaced, since this caller's settings may be the mended ones.
    const isSound = (): boolean => this.#isSupervisedFor(service) && files.read('failure') === null;
    if (isSound()) return;
    const gone = packageGone();
    if (gone) throw gone;
    this.#requireNoDowngrade();
    this.#requireSameService(service);
    requireSpace(this.home, MIN_SPACE_TO_START, 'try again');
    const settings = await supervisorSettings(this.home, service, this.environment, this.say);
    makeHome(this.home);
    await this.#withControl(async () => {
      if (isSound() || (unlessStopped && this.wasStopped)) return;
      this.say(service.outside ? `Starting a worker for ${service.name}` : 'Starting the Temporal server and worker');
      const earlier = files.read('supervisor');
      const isOutdated = earlier?.build.id !== settings.build.id || !isDeepStrictEqual(earlier.service, service);
      await stopComponent(files, 'supervisor');
      if (isOutdated || files.read('failure')) await stopComponent(files, 'worker');
      if (service.outside) await stopComponent(files, 'server');
      files.remove('failure');
      files.remove('stopped');
      // Nothing else of the caller's environment reaches the processes that outlive the command.
      const env = {
        PATH: `/usr/bin:/bin:${dirname(findProgram('flock', this.environment) ?? '/bin/flock')}`,
        ...connectionSettings(this.environment),
      };
      const started = await startComponent(
        files,
        'supervisor',
        [process.execPath, packageFile('dist/supervisor.cjs'), JSON.stringify(settings)],
        env,
      );
      if (started) files.write('supervisor', { process: started, build: settings.build, service, root: packageFile() });
    });
  }

  async #untilUp(service: Service): Promise<void> {
    const giveUpAt = performance.now() + STARTUP_SECONDS * 1000;
    for (let revivals = 0; !this.isUp; await sleep(20)) {
      const failure = this.#files.read('failure');
      if (failure) throw E2eError.relay(failure);
      if (performance.now() > giveUpAt || revivals > 3) {
        const log = logOf(this.#files, this.isSupervised ? 'worker' : 'supervisor');
        const detail = `The runtime did not come up. The logs in ${dirname(log)} say why; mend that and try again.`;
        throw new E2eError('runtime_failed', detail, { log, stderr: readExcerpt(log) });
      }
      if (this.isSupervised) continue;
      revivals += 1;
      await this.#supervise(service);
    }
  }

  async #stopComponents(): Promise<void> {
    for (const component of ['supervisor', 'worker', 'server'] as const) await stopComponent(this.#files, component);
  }

  /** Commands that race to start the runtime get one. */
  async #withControl(change: () => Promise<void>): Promise<void> {
    const release = await waitForLock(this.#files.file('control.lock'));
    try {
      await change();
    } finally {
      release();
    }
  }
}
