import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { E2eError, isDiskFull, messageOf } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import { INSTALL_SECONDS, installOnce } from '../system/files/cache.js';
import { expandHome } from '../system/files/paths.js';
import { runCommand } from '../system/processes/command.js';
import { findProgram, isExecutable } from '../system/processes/programs.js';
import { downloadTemporal } from './download.js';

const CLI_VERSION = '1.7.0';
const ADVICE =
  'Install the Temporal CLI (https://docs.temporal.io/cli) and put it on the PATH or name it in CONCORDE_E2E_TEMPORAL, or set TEMPORAL_ADDRESS to use a running service.';

async function fromCondaForge(micromamba: string, scratch: string, env: Environment): Promise<string> {
  const prefix = join(scratch, 'env');
  const create = ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', `temporalio-cli=${CLI_VERSION}`];
  await runCommand([micromamba, ...create], { cwd: scratch, env, timeoutSeconds: INSTALL_SECONDS });
  return join(prefix, 'bin/temporal');
}

async function install(folder: string, env: Environment, say: (line: string) => void): Promise<void> {
  mkdirSync(folder, { recursive: true });
  // The installer of a command that was killed may still be writing, so no two get the same folder.
  const scratch = mkdtempSync(join(folder, 'scratch-'));
  try {
    const micromamba = findProgram('micromamba', env);
    const program = micromamba
      ? await fromCondaForge(micromamba, scratch, env)
      : await downloadTemporal(scratch, `v${CLI_VERSION}`, env, say);
    // What cannot run must not stay in the cache, where every later command would take it.
    await runCommand([program, '--version'], { cwd: scratch, env });
    renameSync(program, join(folder, 'temporal'));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The `temporal` program: from the setting, the PATH or our cache, into which it is installed if need be. */
export async function temporalProgram(environment: Environment, say: (line: string) => void): Promise<string> {
  const named = environment.CONCORDE_E2E_TEMPORAL;
  if (named) {
    const program = named.includes('/') ? resolve(expandHome(named, environment)) : findProgram(named, environment);
    if (program && isExecutable(program)) return program;
    throw new E2eError('temporal_missing', `CONCORDE_E2E_TEMPORAL names ${named}, which is no program. ${ADVICE}`);
  }
  try {
    const cached = (): Promise<string> =>
      installOnce(`temporal-cli-${CLI_VERSION}`, environment, say, (folder) => install(folder, environment, say));
    return findProgram('temporal', environment) ?? join(await cached(), 'temporal');
  } catch (error) {
    if (isDiskFull(error)) throw error;
    throw new E2eError(
      'temporal_missing',
      `There is no \`temporal\` program, and installing one failed (${messageOf(error)}). ${ADVICE}`,
    );
  }
}
