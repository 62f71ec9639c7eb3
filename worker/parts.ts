// Starting and ending the long-lived processes of one home.
import { once } from 'node:events';
import { renameSync, statSync } from 'node:fs';
import { detach } from '../activities/processes/detach.js';
import { allProcesses, identify, variableOf } from '../activities/processes/proc.js';
import { stopProcesses } from '../activities/processes/stop.js';
import { E2eError, messageOf } from '../domain/errors.js';
import type { Argv, ProcessId } from '../domain/job.js';
import type { Environment } from '../domain/secrets.js';
import type { Part, RuntimeFiles } from './records.js';

/** It finds a part even if whoever started it was killed before writing its record. */
const PART_MARKER = 'CONCORDE_E2E_PART';
const LONGEST_LOG = 10 * 2 ** 20;

const markerOf = (files: RuntimeFiles, part: Part): string => `${part} of ${files.home}`;

export const logOf = (files: RuntimeFiles, part: Part): string => files.file(`${part}.log`);

export function stopPart(files: RuntimeFiles, part: Part): Promise<void> {
  // Work is durable, so a part that takes long to end gains nothing by it.
  return stopProcesses(
    () => allProcesses().filter(({ pid }) => variableOf(pid, PART_MARKER) === markerOf(files, part)),
    2000,
  );
}

/** Starts a part in place of any earlier one: two servers would both serve one database. Null if it ended at once. */
export async function startPart(
  files: RuntimeFiles,
  part: Part,
  argv: Argv,
  env: Environment,
): Promise<ProcessId | null> {
  await stopPart(files, part);
  const log = logOf(files, part);
  if ((statSync(log, { throwIfNoEntry: false })?.size ?? 0) > LONGEST_LOG) renameSync(log, `${log}.old`);
  const child = detach(argv, { ...env, [PART_MARKER]: markerOf(files, part) }, log);
  if (child.pid !== undefined) return identify(child.pid);
  const [error] = await once(child, 'error');
  throw new E2eError('runtime_failed', `The ${part} could not be started: ${messageOf(error)}.`);
}
