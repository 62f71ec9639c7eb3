import { E2eError, excerpt } from '../../domain/common/errors.js';
import { exceptionIn } from '../../domain/common/text.js';
import { isDirectory } from '../files/paths.js';

const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** A command as one would type it. Only for people to read: no command goes through a shell. */
export const commandLine = (argv: readonly string[]): string => argv.map(quoted).join(' ');

export function couldNotStart(argv: readonly string[], cwd: string, refusal: string): E2eError {
  const advice = isDirectory(cwd)
    ? `Check that ${argv[0]} is installed, executable and on the PATH.`
    : 'There is no such directory.';
  return new E2eError(
    'command_failed',
    `\`${commandLine(argv)}\` could not be started in ${cwd}: ${refusal}. ${advice}`,
  );
}

export interface CommandResult {
  argv: readonly string[];
  cwd: string;
  /** Negative for a signal. */
  status: number;
  /** Our own limit, if that ended it. */
  stoppedAfterSeconds?: number;
  stdout: string;
  stderr: string;
}

/** uv, for one, first says what it is about to do, then its error, and last what lies at the root of that. */
function errorIn(stderr: string): string | undefined {
  const [error, root] = [/^error: .*/m.exec(stderr)?.[0], stderr.match(/(?<=^ +Caused by: ).*/gm)?.at(-1)];
  return error && root ? `${error}: ${root}` : undefined;
}

export function commandFailed(ran: CommandResult, cause = '', extras: Record<string, unknown> = {}): E2eError {
  const said =
    cause || (exceptionIn(ran.stderr) ?? errorIn(ran.stderr) ?? ran.stderr.trim().split('\n', 1)[0])?.slice(0, 300);
  const how = ran.stoppedAfterSeconds
    ? `was stopped after ${ran.stoppedAfterSeconds} seconds`
    : `exited with status ${ran.status}`;
  const detail = `\`${commandLine(ran.argv)}\` in ${ran.cwd} ${how}${said ? `: ${said}` : '.'}`;
  return new E2eError('command_failed', detail, {
    status: ran.status,
    stdout: excerpt(ran.stdout),
    stderr: excerpt(ran.stderr),
    ...extras,
  });
}

/** The line of its stderr that most likely says why a program failed. */
export const errorLineOf = ({ status, stderr }: CommandResult): string =>
  (exceptionIn(stderr) ?? /^.*error.*$/im.exec(stderr)?.[0] ?? stderr.trim().split('\n', 1)[0])?.trim().slice(0, 200) ||
  `exit status ${status}`;
