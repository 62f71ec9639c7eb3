// Starting and ending the long-lived processes of one home.
import { once } from 'node:events';
import { renameSync, statSync } from 'node:fs';
import { E2eError, messageOf } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import type { Argv, ProcessId } from '../domain/protocol/job.js';
import { detach } from '../system/processes/detach.js';
import { allProcesses, identify, variableOf } from '../system/processes/proc.js';
import { stopProcesses } from '../system/processes/stop.js';
import type { Component, RuntimeFiles } from './records.js';

/** It finds a component even if whoever started it was killed before writing its record. */
const COMPONENT_MARKER = 'CONCORDE_E2E_PART';
const MAX_LOG_BYTES = 10 * 2 ** 20;

const markerOf = (files: RuntimeFiles, component: Component): string => `${component} of ${files.home}`;

export const logOf = (files: RuntimeFiles, component: Component): string => files.file(`${component}.log`);

export function stopComponent(files: RuntimeFiles, component: Component): Promise<void> {
  // Work is durable, so a component that takes long to end gains nothing by it.
  return stopProcesses(
    () => allProcesses().filter(({ pid }) => variableOf(pid, COMPONENT_MARKER) === markerOf(files, component)),
    2000,
  );
}

/** Starts a component in place of any earlier one: two servers would both serve one database. Null if it ended at once. */
export async function startComponent(
  files: RuntimeFiles,
  component: Component,
  argv: Argv,
  env: Environment,
): Promise<ProcessId | null> {
  await stopComponent(files, component);
  const log = logOf(files, component);
  if ((statSync(log, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(log, `${log}.old`);
  const child = detach(argv, { ...env, [COMPONENT_MARKER]: markerOf(files, component) }, log);
  if (child.pid !== undefined) return identify(child.pid);
  const [error] = await once(child, 'error');
  throw new E2eError('runtime_failed', `The ${component} could not be started: ${messageOf(error)}.`);
}
