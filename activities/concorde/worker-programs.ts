// Whether the programs that Concorde finds would also work. Each check gives what is wrong and its remedy, or null.
import { statSync } from 'node:fs';
import type { Environment } from '../../domain/secrets.js';
import { warn } from '../doctor/warnings.js';
import { modifiedAt } from '../files/paths.js';
import { withTemporaryFolder } from '../git/temporary-folder.js';
import { tryCommand } from '../processes/command.js';
import type { Ran } from '../processes/failure.js';
import { findProgram } from '../processes/programs.js';

const SECONDS = 30;

const failureOf = ({ status, stderr }: Ran): string =>
  (/^.*error.*$/im.exec(stderr)?.[0] ?? stderr.trim().split('\n', 1)[0])?.trim().slice(0, 200) ||
  `exit status ${status}`;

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
    }).catch((error: Error): Ran => ({ argv: [pi], cwd: home, status: 127, stdout: '', stderr: error.message })),
  );
  if (ran.status < 0) {
    warn(`\`${pi} --help\` did not finish, so it is unchecked whether this pi takes --session-id.`);
    return null;
  }
  if (ran.status === 0 && `${ran.stdout}${ran.stderr}`.includes('--session-id')) {
    soundPis.add(identity);
    return null;
  }
  const what = ran.status === 0 ? 'does not take --session-id' : `does not start (${failureOf(ran)})`;
  const remedy = 'put Node 22.19 or later on the PATH, then run `npm install -g @earendil-works/pi-coding-agent`';
  return `${pi} ${what}; ${remedy}`;
}

export function problemOfClaude(env: Environment): string | null {
  const name = env.CONCORDE_CLAUDE || 'claude';
  if (findProgram(name, env) !== null) return null;
  return `there is no program ${name}; run \`npm install -g @anthropic-ai/claude-code\`, or name it in CONCORDE_CLAUDE`;
}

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
  return `${bwrap} cannot make a sandbox (${failureOf(ran)}); allow it user namespaces, which AppArmor or a container may forbid`;
}
