// The runs that Concorde started during an execution, and their workers.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { runStoreOf } from '../../adapters/concorde/project.js';
import { peekRun, runFolders } from '../../adapters/concorde/run-store.js';
import { runsSince, unlessDamaged, workOf } from '../../adapters/concorde/work.js';
import { workersOf } from '../../adapters/concorde/worker-records.js';
import type { Answer } from '../../domain/common/answer.js';
import type { Run, Starter } from '../../domain/concorde/runs.js';
import type { Work } from '../../domain/concorde/work.js';
import { workRecord } from '../../domain/concorde/work.js';
import type { Worker } from '../../domain/concorde/workers.js';
import type { Execution } from '../../engine/executions/execution.js';
import { isDirectory } from '../../system/files/paths.js';
import { knownStarters } from './starters.js';

/** Null if it has no project, or none that can be read. */
export function runStoreOfExecution(execution: Execution): string | null {
  const projects = execution.family().flatMap(({ project }) => project ?? []);
  const project = projects.find(isDirectory);
  return project === undefined ? null : unlessDamaged(() => runStoreOf(project), join(project, '.concorde'));
}

const startersIn = (execution: Execution): Record<string, Starter> =>
  Object.assign({}, ...execution.family().map(knownStarters));

/** Those of its parts too, less the runs that someone else was seen to start. */
export function runsIn(execution: Execution, sinceMs = execution.record.createdAt): Run[] {
  const runStore = runStoreOfExecution(execution);
  if (runStore === null) return [];
  const starters = startersIn(execution);
  const endMicros = (execution.result()?.endedAt ?? Number.POSITIVE_INFINITY) * 1000;
  return unlessDamaged(() => runsSince(runStore, sinceMs), []).filter(
    ({ id, startedMicros }) => starters[id] !== 'other' && (startedMicros ?? 0) <= endMicros,
  );
}

export const workIn = (execution: Execution): Work => workOf(runsIn(execution));

/** A function that gives an execution's workers so far. It is cheap to call often: a finished run is read once. */
export function workersSince(execution: Execution): () => Worker[] {
  const finished = new Map<string, Worker[]>();
  const read = (folder: string): Worker[] => {
    const run = peekRun(folder);
    if (run === null || (run.startedMicros ?? 0) < execution.record.createdAt * 1000) return [];
    const workers = workersOf({ id: run.id, folder, state: 'running' });
    if (run.phase === 'finished') finished.set(folder, workers);
    return workers;
  };
  return () => {
    const runStore = runStoreOfExecution(execution);
    const starters = startersIn(execution);
    return (runStore === null ? [] : unlessDamaged(() => runFolders(runStore), []))
      .flatMap((folder) => finished.get(folder) ?? unlessDamaged(() => read(folder), []))
      .filter(({ run }) => starters[run] !== 'other');
  };
}

/** A session's record has these fields already, also for earlier commands. A part's error has only that part's. */
export function withWork(execution: Execution, answer: Answer): Answer {
  const told = 'error' in answer ? answer.error : answer.value;
  if ('workers' in told && execution.parts().length === 0) return answer;
  const work = execution.redact(workRecord(workIn(execution)));
  return 'error' in answer
    ? { error: { ...answer.error, ...work } }
    : { ...answer, value: { ...answer.value, ...work } };
}

/** What Concorde and its workers wrote in the runs that have ended. */
export const filesOfRuns = (execution: Execution): string[] =>
  runsIn(execution)
    .filter(({ state }) => state !== 'running')
    .flatMap(({ folder }) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));
