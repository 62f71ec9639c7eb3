import { setTimeout as sleep } from 'node:timers/promises';
import { JOB_MARKER } from '../../domain/protocol/job.js';
import { allProcesses, type LiveProcess, variableOf } from '../../system/processes/proc.js';

export interface MarkedProcess extends LiveProcess {
  /** Of the job that started it, or empty. */
  marker: string;
}

let next: Promise<MarkedProcess[]> | null = null;
let restUntil = 0;

function take(): MarkedProcess[] {
  next = null;
  const began = performance.now();
  const marked = allProcesses().map((live) => ({ ...live, marker: variableOf(live.pid, JOB_MARKER) ?? '' }));
  restUntil = performance.now() + 2 * (performance.now() - began);
  return marked;
}

/**
 * All processes, as they are at some moment after the call. Reading them blocks, so callers share a reading, and there
 * is a rest after each: else hundreds of jobs that end at once would leave the worker no time for its workflows.
 */
export function census(): Promise<MarkedProcess[]> {
  next ??= sleep(Math.max(0, restUntil - performance.now())).then(take);
  return next;
}
