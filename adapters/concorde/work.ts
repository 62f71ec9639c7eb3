// The workers and the errors of Concorde's runs.
import { join } from 'node:path';
import * as z from 'zod';
import { isTransient } from '../../domain/common/errors.js';
import { parseObject } from '../../domain/common/json.js';
import { exceptionIn } from '../../domain/common/text.js';
import { RUNNER_KILLED } from '../../domain/concorde/blame.js';
import { type Link, linkOf } from '../../domain/concorde/error-chain.js';
import type { Run } from '../../domain/concorde/runs.js';
import type { FailedRun, Work } from '../../domain/concorde/work.js';
import { readExcerpt, textAt } from '../../system/files/paths.js';
import { readRuns } from './run-store.js';
import { workersOf } from './worker-records.js';

/** Oldest first. */
export const runsSince = (runStore: string, sinceMs: number): Run[] =>
  readRuns(runStore)
    .runs.filter(({ startedMicros }) => (startedMicros ?? 0) >= sinceMs * 1000)
    .sort((a, b) => (a.startedMicros ?? 0) - (b.startedMicros ?? 0));

/** A session can spoil any file of its project, and must get its verdict all the same. */
export function unlessDamaged<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch (error) {
    if (isTransient(error)) throw error;
    return otherwise;
  }
}

const modulesOf = ({ progressFile }: Run): string[] =>
  z
    .array(z.string())
    .catch([])
    .parse(parseObject(textAt(progressFile) ?? '')?.modules);

/** A runner that dies of an exception prints it. One that says nothing was killed. */
function lossOf({ id, folder }: Run): Link {
  const crash = exceptionIn(readExcerpt(join(folder, 'host.out')));
  return crash !== null
    ? { code: 'runner_crashed', detail: crash, causes: [] }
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
  workers: runs.flatMap((run) => unlessDamaged(() => workersOf(run), [])),
  failedRuns: runs.flatMap((run, index) => unlessDamaged(() => failureOf(run, runs.slice(index + 1)), [])),
});
