import { setTimeout as sleep } from 'node:timers/promises';
import { isDiskFull } from '../../domain/common/errors.js';
import type { ProcessId, StopReason } from '../../domain/protocol/job.js';
import { claimRecord } from '../../system/files/json.js';
import { familiesOf, isAlive, isSame, type LiveProcess, openFilesOf } from '../../system/processes/proc.js';
import { stopProcesses } from '../../system/processes/stop.js';
import { census } from './census.js';
import type { Job } from './job.js';

/** A keeper whose child is gone needs a moment to write the last output and the exit record. */
const KEEPER_GRACE_MS = 5000;

/** Descendants count too, since a program may start its children with an environment of their own. */
async function startedBy(jobs: Job[], isMarker: (marker: string) => boolean): Promise<LiveProcess[]> {
  const processes = await census();
  const children = jobs.flatMap((job) => job.child() ?? []);
  return familiesOf(processes, (live) => children.some((child) => isSame(child, live)) || isMarker(live.marker));
}

/** Ends the child of a job and what it started, except what the job spares: the runs that Concorde detached. */
export async function endJob(job: Job, sparesNothing = false): Promise<void> {
  const spare = !sparesNothing && job.spec()?.spare;
  const spared = spare ? new RegExp(spare) : null;
  const child = job.child();
  const isSpared = (live: LiveProcess): boolean =>
    live.pid !== child?.pid && openFilesOf(live.pid).some((file) => spared?.test(file));
  await stopProcesses(async () => {
    const started = await startedBy([job], (marker) => marker === job.marker);
    const kept = new Set(familiesOf(started, isSpared));
    return started.filter((live) => !kept.has(live));
  });
}

/** The first reason stands. */
export function noteStop(job: Job, reason: StopReason): void {
  try {
    claimRecord(job.file('stop.json'), reason);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
}

/** Repeats `end` while a keeper lives, since one that has only just claimed its job may yet start the child. */
async function untilKeepersEnd(jobs: Job[], end: () => Promise<void>): Promise<void> {
  const keepers = (): ProcessId[] => jobs.flatMap((job) => job.keeper() ?? []).filter(isAlive);
  await end();
  const giveUpAt = performance.now() + KEEPER_GRACE_MS;
  while (keepers().length > 0 && performance.now() < giveUpAt) {
    await sleep(20);
    await end();
  }
  await stopProcesses(keepers, 0);
}

/** Ends a running job early. Its keeper records the reason. */
export async function stopJob(job: Job, reason: StopReason): Promise<void> {
  noteStop(job, reason);
  await untilKeepersEnd([job], () => endJob(job));
}

/** Ends all that any job of an execution started, detached runs included, and nothing else. */
export async function cancelJobs(jobs: Job[], execution: string): Promise<void> {
  for (const job of jobs) if (job.state().state === 'running') noteStop(job, 'cancel');
  const everything = (): Promise<LiveProcess[]> => startedBy(jobs, (marker) => marker.startsWith(`${execution}/`));
  await untilKeepersEnd(jobs, () => stopProcesses(everything));
}
