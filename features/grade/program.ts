// A program of a grade: the set-up, or the tests. Its output goes straight to files, so its size costs us nothing.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import { messageOf } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Argv } from '../../domain/protocol/job.js';
import { JOB_MARKER } from '../../domain/protocol/job.js';
import { couldNotStart } from '../../system/processes/failure.js';
import { FreezeWatch, setAwakeTimeout } from '../../system/processes/freezes.js';
import { allProcesses, familiesOf, variableOf } from '../../system/processes/proc.js';
import { stopProcesses } from '../../system/processes/stop.js';

/** Python does not exit while a thread that a test started is alive. */
const LINGER_MS = 3000;
const LOOK_MS = 250;

export interface Program {
  argv: Argv;
  cwd: string;
  env: Environment;
  stdout: string;
  stderr: string;
  timeoutSeconds: number;
  /** Once this file exists, the program has done its work. */
  doneFile?: string;
}

export interface ProgramEnd {
  /** Negative for a signal. */
  status: number;
  stopped: 'timeout' | 'lingering' | null;
}

/** All that this job started but itself: by its marker, by descent, and as members of the program's process group. */
async function endEverything(group: number, marker: string | undefined): Promise<void> {
  const isOurs = ({ pid }: { pid: number }): boolean =>
    pid !== process.pid && marker !== undefined && variableOf(pid, JOB_MARKER) === marker;
  const started = (): ReturnType<typeof allProcesses> =>
    familiesOf(allProcesses(), (live) => live.group === group || isOurs(live));
  await stopProcesses(started, 0);
}

export async function runProgram({ argv, cwd, env, timeoutSeconds, doneFile, ...logs }: Program): Promise<ProgramEnd> {
  const [program, ...args] = argv;
  const outputs = [logs.stdout, logs.stderr].map((file) => openSync(file, 'a'));
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', ...outputs] });
  for (const descriptor of outputs) closeSync(descriptor);
  const { pid } = child;
  if (pid === undefined) throw couldNotStart(argv, cwd, messageOf((await once(child, 'error'))[0]));

  let stopped: ProgramEnd['stopped'] = null;
  let busyAt = performance.now();
  let isOverdue = false;
  const freezes = new FreezeWatch();
  const clearDeadline = setAwakeTimeout(() => (isOverdue = true), timeoutSeconds * 1000, freezes);
  const look = setInterval(() => {
    const isDone = doneFile !== undefined && existsSync(doneFile);
    if (!isDone) busyAt = performance.now();
    if (stopped || (isDone ? performance.now() - busyAt < LINGER_MS : !isOverdue)) return;
    stopped = isDone ? 'lingering' : 'timeout';
    void endEverything(pid, env[JOB_MARKER]);
  }, LOOK_MS);
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  clearInterval(look);
  clearDeadline();
  freezes.stop();
  await endEverything(pid, env[JOB_MARKER]);
  return { status: code ?? -constants.signals[signal], stopped };
}
