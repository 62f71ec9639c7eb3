// The keeper's writing. On a full disk it waits, and so holds up a child that prints, instead of losing anything.
import { copyFileSync, existsSync, fstatSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDiskFull } from '../../domain/common/errors.js';
import { parseObject } from '../../domain/common/json.js';
import type { JobSpec } from '../../domain/protocol/job.js';
import { LineSplitter } from '../../system/files/lines.js';
import { monotonicSeconds } from '../../system/processes/clock.js';
import type { Job } from './job.js';

/** How long output is still read after the child's end, when something that it left behind holds its stdout. */
const DRAIN_MS = 500;

let writesWaiting = 0;

export async function retryOnFullDisk<T>(write: () => T): Promise<T> {
  for (;;) {
    try {
      return write();
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
    writesWaiting += 1;
    await sleep(500);
    writesWaiting -= 1;
  }
}

async function append(descriptor: number, bytes: Buffer): Promise<void> {
  for (let done = 0; done < bytes.length; ) done += await retryOnFullDisk(() => writeSync(descriptor, bytes, done));
}

export class Output {
  #recorded: Promise<void> = Promise.resolve();

  private constructor(
    private readonly spec: JobSpec,
    private readonly log: number,
    private readonly times: number,
    /** The child writes to it directly. */
    readonly stderr: number,
  ) {}

  static async open(job: Job, spec: JobSpec): Promise<Output> {
    const open = (file: string): Promise<number> => retryOnFullDisk(() => openSync(file, 'a'));
    return new Output(spec, await open(spec.stdout), await open(job.file('stdout.times')), await open(spec.stderr));
  }

  record(stdout: Readable): void {
    const { clockOffsetMs } = this.spec;
    this.#recorded = clockOffsetMs === undefined ? this.#copy(stdout) : this.#stamp(stdout, clockOffsetMs);
  }

  async finish(): Promise<void> {
    do await Promise.race([this.#recorded, sleep(DRAIN_MS)]);
    while (writesWaiting > 0);
    await retryOnFullDisk(() => this.#restore(this.log, this.spec.stdout));
    await retryOnFullDisk(() => this.#restore(this.stderr, this.spec.stderr));
  }

  async #copy(stdout: Readable): Promise<void> {
    let size = 0;
    for await (const chunk of stdout as AsyncIterable<Buffer>) {
      const at = Date.now();
      size += chunk.length;
      await append(this.log, chunk);
      await append(this.times, Buffer.from(`${size} ${at}\n`));
    }
  }

  async #stamp(stdout: Readable, clockOffsetMs: number): Promise<void> {
    const lines = new LineSplitter();
    const keep = (texts: string[]): Promise<void> => {
      const at = monotonicSeconds(clockOffsetMs);
      const stamped = texts.filter(parseObject).map((text) => `{"at": ${at}, "event": ${text}}\n`);
      return append(this.log, Buffer.from(stamped.join('')));
    };
    for await (const chunk of stdout as AsyncIterable<Buffer>)
      await keep(Array.from(lines.push(chunk), ({ text }) => text));
    await keep([lines.flush()]);
  }

  /** A session may delete its own log, as by `git clean -x`. We still have the file open, and put it back. */
  #restore(descriptor: number, file: string): void {
    if (fstatSync(descriptor).nlink > 0 || !existsSync(this.spec.cwd)) return;
    mkdirSync(dirname(file), { recursive: true });
    copyFileSync(`/proc/self/fd/${descriptor}`, file);
  }
}
