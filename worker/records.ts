// What the components of the runtime tell each other and every command, through files in `<home>/runtime`.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ErrorBody } from '../domain/common/errors.js';
import type { ProcessId } from '../domain/protocol/job.js';
import { runtimeFolder } from '../engine/executions/home.js';
import { readIntact, writeRecord } from '../system/files/json.js';
import { isAlive, isSame } from '../system/processes/proc.js';
import type { Build } from './build.js';
import type { Service } from './service.js';

interface Records {
  supervisor: { process: ProcessId; build: Build; service: Service; root?: string };
  /** It stays when the server is down: the next one takes the same ports, so that links keep working. */
  server: { process: ProcessId; port: number; uiPort: number };
  /** `key` changes with whatever the worker must be replaced for. */
  worker: { process: ProcessId; key: string };
  /** The worker that is connected and has looked at every open execution. */
  ready: { process: ProcessId };
  /** The name of the home's own task queue. */
  queue: string;
  /** Why a component does not come up. */
  failure: ErrorBody;
  /** `runtime stop` was the last word, so only a command that needs the runtime starts it again. */
  stopped: true;
}

/** The runtime's long-lived processes. */
export type Component = 'supervisor' | 'server' | 'worker';

const KEEP_MS = 1000;

export class RuntimeFiles {
  constructor(readonly home: string) {}

  file(name: string): string {
    return join(runtimeFolder(this.home), name);
  }

  /** Each record is made anew if it is missing, so one that is damaged counts as that. */
  read<Name extends keyof Records>(name: Name): Records[Name] | null {
    return readIntact(this.file(`${name}.json`));
  }

  write<Name extends keyof Records>(name: Name, record: Records[Name]): void {
    writeRecord(this.file(`${name}.json`), record);
  }

  /** Writes a record, and writes it again if it is lost or damaged while this process lives. */
  keep<Name extends keyof Records>(name: Name, record: Records[Name]): void {
    this.write(name, record);
    setInterval(() => {
      try {
        if (this.read(name) === null) this.write(name, record);
      } catch {
        // As on a full disk. The next look tries again.
      }
    }, KEEP_MS).unref();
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
