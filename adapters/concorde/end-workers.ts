// Ends the workers whose runner is dead. They inherit none of our variables, and no longer descend from a job.

import type { Worker } from '../../domain/concorde/workers.js';
import { allProcesses, familiesOf, type LiveProcess, variableOf } from '../../system/processes/proc.js';
import { stopProcesses } from '../../system/processes/stop.js';

/** A worker's home lies in a scratch folder that is named after the end of its id, and all that it starts inherits that. */
const SCRATCH = /\/concorde-([0-9a-f]{6})-[^/]+\/home$/;

export async function endWorkersWithoutRunner(workers: Worker[]): Promise<void> {
  const lost = workers.filter(({ status }) => status === 'lost');
  if (lost.length === 0) return;
  const ids = new Set(lost.map(({ id }) => id.slice(-6)));
  const isWorker = ({ pid }: LiveProcess): boolean => ids.has(SCRATCH.exec(variableOf(pid, 'HOME') ?? '')?.[1] ?? '');
  await stopProcesses(() => familiesOf(allProcesses(), isWorker));
}
