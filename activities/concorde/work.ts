// The runs that Concorde started during an execution, their workers, and their errors.
import { join } from 'node:path';
import * as z from 'zod';
import { RUNNER_KILLED } from '../../domain/blame.js';
import { type Link, linkOf } from '../../domain/error-chain.js';
import { willPass } from '../../domain/errors.js';
import { parseObject } from '../../domain/json.js';
import type { Run, Starter } from '../../domain/runs.js';
import type { FailedRun, Work } from '../../domain/work.js';
import type { Worker } from '../../domain/workers.js';
import type { Execution } from '../executions/execution.js';
import { isDirectory, readExcerpt, textAt } from '../files/paths.js';
import { knownStarters } from '../session/starters.js';
import { storeOf } from './project.js';
import { peekRun, readRuns, runFolders } from './run-store.js';
import { workersOf } from './worker-records.js';

/** Oldest first. */
export const runsSince = (store: string, sinceMs: number): Run[] =>
  readRuns(store)
    .runs.filter(({ startedMicros }) => (startedMicros ?? 0) >= sinceMs * 1000)
    .sort((a, b) => (a.startedMicros ?? 0) - (b.startedMicros ?? 0));

/** A session can spoil any file of its project, and must get its verdict all the same. */
export function unlessSpoilt<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch (error) {
    if (willPass(error)) throw error;
    return otherwise;
  }
}

/** Null if it has no project, or none that can be read. */
export function runStoreOf(execution: Execution): string | null {
  const projects = execution.family().flatMap(({ project }) => project ?? []);
  const project = projects.find(isDirectory);
  return project === undefined ? null : unlessSpoilt(() => storeOf(project), join(project, '.concorde'));
}

const startersIn = (execution: Execution): Record<string, Starter> =>
  Object.assign({}, ...execution.family().map(knownStarters));

/** Those of its parts too, less the runs that someone else was seen to start. */
export function runsIn(execution: Execution, sinceMs = execution.record.createdAt): Run[] {
  const store = runStoreOf(execution);
  if (store === null) return [];
  const starters = startersIn(execution);
  const endMicros = (execution.result()?.endedAt ?? Number.POSITIVE_INFINITY) * 1000;
  return unlessSpoilt(() => runsSince(store, sinceMs), []).filter(
    ({ id, startedMicros }) => starters[id] !== 'other' && (startedMicros ?? 0) <= endMicros,
  );
}

const modulesOf = ({ progressFile }: Run): string[] =>
  z
    .array(z.string())
    .catch([])
    .parse(parseObject(textAt(progressFile) ?? '')?.modules);

/** A runner that dies of an exception prints it. One that says nothing was killed. */
function lossOf({ id, folder }: Run): Link {
  const output = readExcerpt(join(folder, 'host.out'));
  return /^Traceback \(most recent call last\):/m.test(output)
    ? { code: 'runner_crashed', detail: output.trim().split('\n').at(-1) ?? '', causes: [] }
    : { code: RUNNER_KILLED, detail: `The runner of ${id} was killed, and left no result.`, causes: [] };
}

function failureOf(run: Run, later: Run[]): FailedRun | [] {
  const { id, name, state, status, summary, resultFile, folder } = run;
  if (state === 'running' || status === 'ok') return [];
  const modules = modulesOf(run);
  const error =
    state === 'lost'
      ? lossOf(run)
      : (linkOf(parseObject(textAt(resultFile) ?? '')?.error) ?? {
          code: `run_${status}`,
          detail: summary ?? '',
          causes: [],
        });
  const recovered = later.some(
    (other) => other.status === 'ok' && other.name === name && modules.every((one) => modulesOf(other).includes(one)),
  );
  return {
    run: id,
    name,
    modules,
    status: status ?? state,
    error,
    recovered,
    evidence: state === 'lost' ? folder : resultFile,
  };
}

export const workOf = (runs: Run[]): Work => ({
  workers: runs.flatMap((run) => unlessSpoilt(() => workersOf(run), [])),
  failedRuns: runs.flatMap((run, index) => unlessSpoilt(() => failureOf(run, runs.slice(index + 1)), [])),
});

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
    const store = runStoreOf(execution);
    const starters = startersIn(execution);
    return (store === null ? [] : unlessSpoilt(() => runFolders(store), []))
      .flatMap((folder) => finished.get(folder) ?? unlessSpoilt(() => read(folder), []))
      .filter(({ run }) => starters[run] !== 'other');
  };
}
