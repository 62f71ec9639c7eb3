// Whether the sandbox that Concorde finds would also work. The check gives what is wrong and its remedy, or null.

import { statSync } from 'node:fs';
import type { Environment } from '../../domain/common/secrets.js';
import { tryCommand } from '../../system/processes/command.js';
import { errorLineOf } from '../../system/processes/failure.js';
import { findProgram } from '../../system/processes/programs.js';
import { warn } from '../../system/warnings.js';

const SECONDS = 30;

const SANDBOX = ['--unshare-user', '--unshare-pid', '--unshare-net', '--ro-bind', '/', '/', '--proc', '/proc'];

export async function problemOfSandbox(env: Environment): Promise<string | null> {
  const bwrap = findProgram('bwrap', env);
  // Concorde has said so itself.
  if (bwrap === null) return null;
  if (statSync(bwrap).uid !== 0)
    warn(
      `Root does not own ${bwrap}, so Concorde may refuse to run a project's checks. Install the system's bubblewrap.`,
    );
  const ran = await tryCommand([bwrap, ...SANDBOX, '/bin/true'], { cwd: '/', env, timeoutSeconds: SECONDS });
  if (ran.status === 0) return null;
  return `${bwrap} cannot make a sandbox (${errorLineOf(ran)}); allow it user namespaces, which AppArmor or a container may forbid`;
}
