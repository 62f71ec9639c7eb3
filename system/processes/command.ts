// Short commands that are safe to repeat. All else is a job.
import { constants } from 'node:os';
import type { Environment } from '../../domain/common/secrets.js';
import type { Argv } from '../../domain/protocol/job.js';
import { type CommandResult, commandFailed, couldNotStart } from './failure.js';

export interface CommandOptions {
  cwd: string;
  env: Environment;
  input?: string | Buffer;
  timeoutSeconds?: number;
}

const textOf = (bytes: Uint8Array): string =>
  Buffer.from(bytes)
    .toString()
    .replace(/\r?\n$/, '');

async function run(argv: Readonly<Argv>, options: CommandOptions): Promise<{ result: CommandResult; bytes: Buffer }> {
  const { cwd, env, input = '', timeoutSeconds = 120 } = options;
  const [program, ...args] = argv;
  // Loaded on first use, since most command lines run no command of their own.
  const { execa } = await import('execa');
  const ran = await execa(program, args, {
    cwd,
    env,
    input,
    extendEnv: false,
    reject: false,
    encoding: 'buffer',
    stripFinalNewline: false,
    timeout: timeoutSeconds * 1000,
  });
  const status = ran.signal ? -constants.signals[ran.signal] : ran.exitCode;
  if (status === undefined) throw couldNotStart(argv, cwd, ran.originalMessage ?? String(ran.code));
  const stopped = ran.timedOut && { stoppedAfterSeconds: timeoutSeconds };
  const result = { argv, cwd, status, stdout: textOf(ran.stdout), stderr: textOf(ran.stderr), ...stopped };
  return { result, bytes: Buffer.from(ran.stdout) };
}

/** Runs a command to its end, whatever its status. */
export const tryCommand = async (argv: Readonly<Argv>, options: CommandOptions): Promise<CommandResult> =>
  (await run(argv, options)).result;

/** The output of a command that must succeed, byte for byte. */
export async function commandBytes(argv: Readonly<Argv>, options: CommandOptions): Promise<Buffer> {
  const { result, bytes } = await run(argv, options);
  if (result.status !== 0) throw commandFailed(result);
  return bytes;
}

/** The output of a command that must succeed, without its last line end. */
export async function runCommand(argv: Readonly<Argv>, options: CommandOptions): Promise<string> {
  const ran = await tryCommand(argv, options);
  if (ran.status !== 0) throw commandFailed(ran);
  return ran.stdout;
}
