// The process that owns a job's child: `keeper.cjs <job folder> <environment file>`. It needs no worker and no server.
// It handles no signal: one that is ended from outside, as at a shutdown, leaves no exit record, and the job is lost.

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isTransient, messageOf } from '../../domain/common/errors.js';
import { type CallerFile, type Environment, usesOutsideService, WITHHELD } from '../../domain/common/secrets.js';
import type { JobExit, JobSpec } from '../../domain/protocol/job.js';
import { JOB_MARKER } from '../../domain/protocol/job.js';
import { claimRecord, readIntact, readRecord, writeRecord } from '../../system/files/json.js';
import { FreezeWatch, setAwakeTimeout } from '../../system/processes/freezes.js';
import { identify, self } from '../../system/processes/proc.js';
import { deliverInbox } from './inbox.js';
import { Job } from './job.js';
import { Output, retryOnFullDisk } from './output.js';
import { endJob, noteStop } from './stop.js';

const LEASE_CHECK_MS = 2000;
const MAX_SPAWNS = 120;

/** Where we use an outside service, these are ours. With its key, a child could read and end all our work. */
const TEMPORAL_SETTING = 'TEMPORAL_';

function environmentOf(job: Job, spec: JobSpec, caller: Environment): Environment {
  const merged = Object.entries<JobSpec['env'][string]>({
    ...caller,
    PWD: spec.cwd,
    ...spec.env,
    [JOB_MARKER]: job.marker,
  });
  return Object.fromEntries(
    merged.flatMap(([name, given]) => {
      const value = typeof given === 'string' ? given : given && caller[given.copyOf];
      const isWithheld = name.startsWith(WITHHELD) || (usesOutsideService(caller) && name.startsWith(TEMPORAL_SETTING));
      return typeof value === 'string' && !isWithheld ? [[name, value]] : [];
    }),
  );
}

/** A machine that is short of processes or memory is given a minute. */
async function spawnChild(job: Job, spec: JobSpec, caller: Environment, stderr: number): Promise<ChildProcess> {
  const env = environmentOf(job, spec, caller);
  const stdin = spec.stdin === 'file' ? openSync(job.file('stdin'), 'r') : spec.stdin === 'inbox' ? 'pipe' : 'ignore';
  const [program, ...args] = spec.argv;
  for (let tries = 1; ; tries += 1) {
    try {
      const child = spawn(program, args, { cwd: spec.cwd, env, detached: true, stdio: [stdin, 'pipe', stderr] });
      if (child.pid !== undefined) return child;
      throw (await once(child, 'error'))[0];
    } catch (error) {
      if (!isTransient(error) || tries === MAX_SPAWNS) throw error;
    }
    await sleep(500);
  }
}

type End = Pick<JobExit, 'status' | 'refusal' | 'endedAt'>;

async function keep(job: Job, spec: JobSpec, caller: Environment): Promise<End> {
  let child: ChildProcess;
  let output: Output;
  try {
    process.umask(spec.umask);
    output = await Output.open(job, spec);
    child = await spawnChild(job, spec, caller, output.stderr);
  } catch (error) {
    return { status: null, refusal: messageOf(error), endedAt: Date.now() };
  }
  const ended = once(child, 'exit').then(([code, signal]): End => {
    const status: number = code ?? -constants.signals[signal as NodeJS.Signals];
    return { status, refusal: null, endedAt: Date.now() };
  });
  output.record(child.stdout as Readable);
  const identity = identify(child.pid as number);
  await retryOnFullDisk(() => writeRecord(job.file('child.json'), identity));
  if (child.stdin) void deliverInbox(job, child.stdin);

  let stopping: Promise<void> | undefined;
  const watch = new FreezeWatch(
    (freezes) => void retryOnFullDisk(() => writeRecord(job.file('freezes.json'), freezes)),
  );
  const stopAtDeadline = (): void => {
    noteStop(job, 'deadline');
    stopping = endJob(job);
  };
  const clearDeadline = setAwakeTimeout(stopAtDeadline, spec.deadlineSeconds * 1000, watch);
  const { expiryFile } = spec;
  const checkLease = (file: string): void => {
    if (stopping || (existsSync(file) && Date.now() < (readIntact<number>(file) ?? Number.POSITIVE_INFINITY))) return;
    noteStop(job, 'cancel');
    stopping = endJob(job, true);
  };
  const lease = expiryFile === undefined ? undefined : setInterval(checkLease, LEASE_CHECK_MS, expiryFile);
  const end = await ended;
  clearDeadline();
  watch.freezes();
  clearInterval(lease);
  await stopping;
  await output.finish();
  return end;
}

async function main(folder: string, environmentFile: string): Promise<void> {
  const job = new Job(folder);
  // The claim is the file's name. What it says is of no use after a power cut.
  if (!(await retryOnFullDisk(() => claimRecord(job.file('keeper.json'), self(), { flush: false })))) return;
  const startedAt = Date.now();
  const caller = readRecord<CallerFile>(environmentFile);
  // Whoever closes the execution writes this file first and looks for keepers after, so one of us sees the other.
  const end: End =
    caller === null || existsSync(join(job.executionFolder, 'closing.json'))
      ? { status: null, refusal: 'its execution has ended', endedAt: startedAt }
      : await keep(job, job.spec() as JobSpec, caller.variables);
  const exit: JobExit = { ...end, stopped: job.stopReason(), startedAt };
  await retryOnFullDisk(() => writeRecord(job.file('exit.json'), exit));
}

void main(process.argv[2] ?? '', process.argv[3] ?? '').then(() => process.exit(0));
