// What `replay` refuses before anything is made.
import { dirname, resolve } from 'node:path';
import { MANAGED_SETTINGS, managedWaysOut } from '../../adapters/claude/account.js';
import { findCheckout } from '../../adapters/concorde/checkout.js';
import { ANY_OPERATION, requirePrograms } from '../../adapters/concorde/prerequisites.js';
import { checkWorkers } from '../../adapters/concorde/workers.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { expandHome, isInside } from '../../system/files/paths.js';
import { isExecutable, requireProgram } from '../../system/processes/programs.js';
import { testDirectory } from '../prepare/request.js';
import { headerOf, type Recording, readRecording } from '../recording/file.js';
import { pythonOf } from './layout.js';
import { requireSafeTurn } from './safety.js';

export interface ReplayOptions extends Pick<RequestOf<'replay'>, 'overrides' | 'thenLive' | 'python'> {
  checkout: string | undefined;
}

/** Refuses a recording that this machine cannot replay, or not safely. */
export async function openPlayable(file: string, python: string | undefined, caller: Environment): Promise<Recording> {
  const { directory } = (await headerOf(file).catch(async () => (await readRecording(file)).header)).project;
  const recording = await readRecording(file, (turn) => requireSafeTurn(directory, turn, caller));
  const { header, conversations } = recording;
  const agents = new Set(conversations.map(({ agent }) => agent));
  if (agents.has('pi')) requireProgram(caller.CONCORDE_PI || 'pi', '/', caller);
  if (agents.has('session') || agents.has('claude')) requireProgram('claude', '/', caller);
  const [managed] = managedWaysOut();
  if (managed)
    throw new E2eError(
      'replay_unsafe',
      `${MANAGED_SETTINGS} sets ${managed}, which we cannot override, so a replay could reach a real model.`,
    );
  const interpreter = pythonOf(python, header);
  if (header.command.name === 'case run' && interpreter !== null && !isExecutable(interpreter))
    throw new E2eError(
      'invalid_input',
      `The case's interpreter ${interpreter} is not on this machine. Name one with --python.`,
    );
  return recording;
}

export async function replayRequest(
  file: string,
  options: ReplayOptions,
  caller: Environment,
): Promise<RequestOf<'replay'>> {
  const { overrides, thenLive } = options;
  const python = options.python && resolve(expandHome(options.python, caller));
  const { digest, header } = await openPlayable(file, python, caller);
  const { concorde, directory } = header.project;
  const checkout = concorde && findCheckout(options.checkout, caller);
  const root = dirname(testDirectory('replay', checkout, caller));
  if (isInside(root, directory))
    throw new E2eError(
      'replay_unsafe',
      `The replay would be made in ${root}, inside the recorded project. Set CONCORDE_E2E_ROOT to another directory.`,
    );
  if (thenLive && checkout && concorde) {
    await checkWorkers({ root: checkout }, concorde.workers, caller);
    await requirePrograms(
      { root: checkout },
      { workers: concorde.workers, operations: ANY_OPERATION, project: null },
      caller,
    );
  }
  return { command: 'replay', file, digest, root, checkout, ...(python && { python }), overrides, thenLive };
}
