import { basename, dirname, join } from 'node:path';
import type { JobExit, JobSpec, JobState, ProcessId, StopReason } from '../../domain/protocol/job.js';
import { readRecord, readText } from '../../system/files/json.js';
import { isAlive } from '../../system/processes/proc.js';

/** The folder of a child that outlives the worker: `<execution's folder>/jobs/<name>`. */
export class Job {
  readonly executionFolder: string;
  readonly marker: string;

  constructor(readonly folder: string) {
    this.executionFolder = dirname(dirname(folder));
    const names = [basename(this.executionFolder), basename(folder)];
    for (let part = this.executionFolder; basename(dirname(part)) === 'parts'; part = dirname(dirname(part)))
      names.unshift(basename(dirname(dirname(part))));
    this.marker = names.join('/');
  }

  file(...segments: string[]): string {
    return join(this.folder, ...segments);
  }

  spec(): JobSpec | null {
    return readRecord(this.file('job.json'));
  }

  /** The keeper that claimed the job. There is never a second. */
  keeper(): ProcessId | null {
    return readRecord(this.file('keeper.json'));
  }

  child(): ProcessId | null {
    return readRecord(this.file('child.json'));
  }

  stopReason(): StopReason | null {
    return readRecord(this.file('stop.json'));
  }

  state(): JobState {
    const keeper = this.keeper();
    if (keeper === null) return { state: 'unstarted' };
    // In this order: a keeper that is found dead has written all that it ever will.
    const alive = isAlive(keeper);
    const exit = readRecord<JobExit>(this.file('exit.json'));
    if (exit !== null) return { state: 'exited', exit };
    return { state: alive ? 'running' : 'lost' };
  }

  /** When output arrived: each entry says that all before byte `end` of stdout was there at time `at`. */
  arrivals(): { end: number; at: number }[] {
    const entries = (readText(this.file('stdout.times')) ?? '').matchAll(/^(\d+) (\d+)\n/gm);
    return Array.from(entries, ([, end, at]) => ({ end: Number(end), at: Number(at) }));
  }
}
