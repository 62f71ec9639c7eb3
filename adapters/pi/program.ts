// Whether pi would work as a worker. The check gives what is wrong and its remedy, or null.

import type { Environment } from '../../domain/common/secrets.js';
import { modifiedAt } from '../../system/files/paths.js';
import { withTemporaryFolder } from '../../system/files/temporary-folder.js';
import { tryCommand } from '../../system/processes/command.js';
import type { CommandResult } from '../../system/processes/failure.js';
import { errorLineOf } from '../../system/processes/failure.js';
import { findProgram } from '../../system/processes/programs.js';
import { warn } from '../../system/warnings.js';

const SECONDS = 30;

/** pi takes most of a second to start, and every trial asks. */
const soundPis = new Set<string>();

export async function problemOfPi(name: string, env: Environment): Promise<string | null> {
  const pi = findProgram(name, env);
  // Concorde has said so itself.
  if (pi === null) return null;
  const identity = JSON.stringify([pi, modifiedAt(pi), env.PATH]);
  if (soundPis.has(identity)) return null;
  // As a worker starts it: with a home of its own, and so with none of the user's extensions.
  const ran = await withTemporaryFolder((home) =>
    tryCommand([pi, '--help'], {
      cwd: home,
      env: { PATH: env.PATH ?? '', HOME: home, PI_CODING_AGENT_DIR: home, PI_OFFLINE: '1', PI_TELEMETRY: '0' },
      timeoutSeconds: SECONDS,
    }).catch(
      (error: Error): CommandResult => ({ argv: [pi], cwd: home, status: 127, stdout: '', stderr: error.message }),
    ),
  );
  if (ran.status < 0) {
    warn(`\`${pi} --help\` did not finish, so it is unchecked whether this pi takes --session-id.`);
    return null;
  }
  if (ran.status === 0 && `${ran.stdout}${ran.stderr}`.includes('--session-id')) {
    soundPis.add(identity);
    return null;
  }
  const what = ran.status === 0 ? 'does not take --session-id' : `does not start (${errorLineOf(ran)})`;
  const remedy = 'put Node 22.19 or later on the PATH, then run `npm install -g @earendil-works/pi-coding-agent`';
  return `${pi} ${what}; ${remedy}`;
}
