import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Environment } from '../../domain/common/secrets.js';
import type { Argv } from '../../domain/protocol/job.js';

/** Starts a process of ours that outlives this one and its terminal, with its output added to a log. */
export function detach(argv: Readonly<Argv>, env: Environment, log: string): ChildProcess {
  const [program, ...args] = argv;
  const output = openSync(log, 'a');
  try {
    const child = spawn(program, args, { cwd: '/', env, detached: true, stdio: ['ignore', output, output] });
    child.unref();
    return child;
  } finally {
    closeSync(output);
  }
}
