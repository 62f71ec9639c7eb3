// What the components of the runtime tell each other and every command, through files in `<home>/runtime`.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ErrorBody } from '../domain/common/errors.js';
import type { ProcessId } from '../domain/protocol/job.js';
import { runtimeFolder } from '../engine/executions/home.js';
import { readRecord, writeRecord } from '../system/files/json.js';
import { packageFile } from '../system/files/package.js';
import { isAlive, isSame } from '../system/processes/proc.js';
import type { Service } from './service.js';

export interface Build {
  /** A hash of the whole build. */
  id: string;
  at: number;
}

interface Records {
  supervisor: { process: ProcessId; build: Build; service: Service };
  /** It stays when the server is down: the next one takes the same ports, so that links keep working. */
  server: { process: ProcessId; port: number; uiPort: number };
  /** `key` changes with whatever the worker must be replaced for. */
  worker: { process: ProcessId; key: string };
  /** The worker that is connected and has looked at every open execution. */
  ready: { process: ProcessId };
  /** Why a component does not come up. */
  failure: ErrorBody;
  /** `runtime stop` was the last word, so only a command that needs the runtime starts it again. */
  stopped: true;
}

/** The runtime's long-lived processes. */
export type Component = 'supervisor' | 'server' | 'worker';

export const thisBuild = (): Build => readRecord<Build>(packageFile('dist/build.json')) as Build;

export class RuntimeFiles {
  constructor(readonly home: string) {}

  file(name: string): string {
    return join(runtimeFolder(this.home), name);
  }

  read<Name extends keyof Records>(name: Name): Records[Name] | null {
    return readRecord(this.file(`${name}.json`));
  }

  write<Name extends keyof Records>(name: Name, record: Records[Name]): void {
    writeRecord(this.file(`${name}.json`), record);
  }

  remove(name: keyof Records): void {
    rmSync(this.file(`${name}.json`), { force: true });
  }

  /** A component's record, if its process lives. */
  live<Name extends Component>(component: Name): Records[Name] | null {
    const record = this.read(component);
    return isAlive(record?.process) ? record : null;
  }

  get workerIsReady(): boolean {
    const [worker, ready] = [this.live('worker'), this.read('ready')];
    return worker !== null && ready !== null && isSame(worker.process, ready.process);
  }
}
