import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { E2eError, isDiskFull, messageOf } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { expandHome, realPath, xdgFolder } from '../../system/files/paths.js';

export const findHome = (environment: Environment): string =>
  realPath(
    expandHome(environment.CONCORDE_E2E_HOME || xdgFolder(environment, 'XDG_STATE_HOME', '.local/state'), environment),
  );

export const executionsFolder = (home: string): string => join(home, 'executions');

/** The id of a part is that of its parent, a slash, and its own name. */
export const folderOf = (home: string, id: string): string =>
  join(executionsFolder(home), id.replaceAll('/', '/parts/'));

/** Holds a file per open execution: the environment of its caller. */
export const openFolder = (home: string): string => join(home, 'open');

/** The home of `concorde-e2e worker`, which runs beside that of the other commands. */
export const hostHome = (home: string): string => join(home, 'host');

export const runtimeFolder = (home: string): string => join(home, 'runtime');

export function makeHome(home: string): void {
  try {
    mkdirSync(home, { recursive: true });
    chmodSync(home, 0o700);
    for (const folder of [executionsFolder, openFolder, runtimeFolder]) {
      mkdirSync(folder(home), { recursive: true, mode: 0o700 });
    }
  } catch (error) {
    if (isDiskFull(error)) throw error;
    const advice = 'Set CONCORDE_E2E_HOME to a directory of your own.';
    throw new E2eError('home_unusable', `The state directory ${home} cannot be used (${messageOf(error)}). ${advice}`);
  }
}
