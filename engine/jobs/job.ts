import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { JobExit, JobSpec, JobState, ProcessId, StopReason } from '../../domain/protocol/job.js';
import { readIntact, readText } from '../../system/files/json.js';
import type { Freeze } from '../../system/processes/freezes.js';
import { allProcesses, argumentsOf, isAlive } from '../../system/processes/proc.js';

/** Only a keeper that has claimed its job writes these. */
const CLAIMED = ['keeper.json', 'child.json', 'exit.json'];
const NOBODY: ProcessId = { boot: '', pid: 0, start: 0 };

/** The live keepers of the jobs in or below a folder, by their command lines. */
export const keepersIn = (folder: string): ProcessId[] =>
  allProcesses().filter(({ pid }) => {
    const [, program = '', job = ''] = argumentsOf(pid);
    return basename(program) === 'keeper.cjs' && `${job}/`.startsWith(`${folder}/`);
  });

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
    return readIntact(this.file('job.json'));
  }

  /** The keeper that claimed the job. There is never a second, whatever becomes of its record. */
  keeper(): ProcessId | null {
    const recorded = readIntact<ProcessId>(this.file('keeper.json'));
    if (recorded || !CLAIMED.some((name) => existsSync(this.file(name)))) return recorded;
    return keepersIn(this.folder)[0] ?? NOBODY;
  }

  child(): ProcessId | null {
    return readIntact(this.file('child.json'));
  }

  stopReason(): StopReason | null {
    return readIntact(this.file('stop.json'));
  }

  /** When its keeper did not run. */
  freezes(): Freeze[] {
    return readIntact(this.file('freezes.json')) ?? [];
  }

  /** A job whose exit record is damaged is lost, as one that has none. */
  state(): JobState {
    const keeper = this.keeper();
    if (keeper === null) return { state: 'unstarted' };
    // In this order: a keeper that is found dead has written all that it ever will.
    const alive = isAlive(keeper);
    const exit = readIntact<JobExit>(this.file('exit.json'));
    if (exit !== null) return { state: 'exited', exit };
    return { state: alive ? 'running' : 'lost' };
  }

  /** When output arrived: each entry says that all before byte `end` of stdout was there at time `at`. */
  arrivals(): { end: number; at: number }[] {
    const entries = (readText(this.file('stdout.times')) ?? '').matchAll(/^(\d+) (\d+)\n/gm);
    return Array.from(entries, ([, end, at]) => ({ end: Number(end), at: Number(at) }));
  }
}
