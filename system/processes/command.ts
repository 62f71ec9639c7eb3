// Short commands that are safe to repeat. All else is a job.
import { constants } from 'node:os';
import type { Environment } from '../../domain/common/secrets.js';
import type { Argv } from '../../domain/protocol/job.js';
import { type CommandResult, commandFailed, couldNotStart } from './failure.js';

export interface CommandOptions {
  cwd: string;
  env: Environment;
  input?: string;
  timeoutSeconds?: number;
  /** Gives the output whole, with a character for each byte. */
  raw?: boolean;
}

/** Runs a command to its end, whatever its status. */
export async function tryCommand(argv: Readonly<Argv>, options: CommandOptions): Promise<CommandResult> {
  const { cwd, env, input = '', timeoutSeconds = 120, raw = false } = options;
  const [program, ...args] = argv;
  // Loaded on first use, since most command lines run no command of their own.
  const { execa } = await import('execa');
  const ran = await execa(program, args, {
    cwd,
    env,
    input,
    extendEnv: false,
    reject: false,
    encoding: raw ? 'latin1' : 'utf8',
    stripFinalNewline: !raw,
    timeout: timeoutSeconds * 1000,
  });
  const status = ran.signal ? -constants.signals[ran.signal] : ran.exitCode;
  if (status === undefined) throw couldNotStart(argv, cwd, ran.originalMessage ?? String(ran.code));
  const stopped = ran.timedOut && { stoppedAfterSeconds: timeoutSeconds };
  return { argv, cwd, status, stdout: ran.stdout, stderr: ran.stderr, ...stopped };
}

/** The output of a command that must succeed, without its last line end. */
export async function runCommand(argv: Readonly<Argv>, options: CommandOptions): Promise<string> {
  const ran = await tryCommand(argv, options);
  if (ran.status !== 0) throw commandFailed(ran);
  return ran.stdout;
}
