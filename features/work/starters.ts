// Who started a run can be told only while its runner lives, so runs are looked at as they appear, and the answer kept.

import * as z from 'zod';
import { peekRun, runFolders, runLockOf } from '../../adapters/concorde/run-store.js';
import type { Starter } from '../../domain/concorde/runs.js';
import { JOB_MARKER } from '../../domain/protocol/job.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readIntact, writeRecord } from '../../system/files/json.js';
import { realPath } from '../../system/files/paths.js';
import { lineageOf, openFilesOf, variableOf } from '../../system/processes/proc.js';

const startersSchema = z.record(z.string(), z.enum(['session', 'other']));

export const knownStarters = (execution: Execution): Record<string, Starter> =>
  readIntact(execution.file('starters.json'), startersSchema) ?? {};

function starterOf(execution: Execution, lockFile: string, hostPid: number): Starter {
  const isOurs = lineageOf(hostPid).some(({ pid }) => variableOf(pid, JOB_MARKER)?.startsWith(`${execution.id}/`));
  // The pid may be from another PID namespace or in use again, so it counts only if that process holds the run's lock.
  // That is checked last: a runner that ended meanwhile would seem to carry no marker.
  if (!openFilesOf(hostPid).includes(realPath(lockFile))) return 'unknown';
  return isOurs ? 'session' : 'other';
}

/** A function that notes the starter of each live run that it has not met yet. */
export function starterSpotter(execution: Execution, runStore: string): () => void {
  const met = new Set<string>();
  return () => {
    for (const folder of runFolders(runStore)) {
      const run = met.has(folder) ? null : peekRun(folder);
      if (run === null) continue;
      met.add(folder);
      if (run.phase === 'finished' || run.hostPid === null) continue;
      const starter = starterOf(execution, runLockOf(runStore, run.id), run.hostPid);
      if (starter !== 'unknown')
        writeRecord(execution.file('starters.json'), { [run.id]: starter, ...knownStarters(execution) });
    }
  };
}
