import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TESTED_VERSION } from '../adapters/claude/program.js';
import { E2eError, messageOf } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import { INSTALL_SECONDS, installOnce } from '../system/files/cache.js';
import { packageFile } from '../system/files/package.js';
import { runCommand, tryCommand } from '../system/processes/command.js';
import { isExecutable } from '../system/processes/programs.js';

const PACKAGE = '@anthropic-ai/claude-code';

/** The folder of our cache into which npm has installed the package, now or earlier. */
export function installPackage(
  name: string,
  spec: string,
  env: Environment,
  say: (line: string) => void,
): Promise<string> {
  return installOnce(name, env, say, async (folder) => {
    const options = ['--prefix', folder, '--ignore-scripts', '--include=optional', '--no-audit', '--no-fund'];
    await runCommand(['npm', 'install', ...options, spec], { cwd: '/', env, timeoutSeconds: INSTALL_SECONDS });
  });
}

/** The platform's package has the program whether or not npm ran install scripts. */
function claudeUnder(root: string): string | undefined {
  const names = ['', '-musl'].map((libc) => `${PACKAGE}-${process.platform}-${process.arch}${libc}`);
  return names.map((name) => join(root, 'node_modules', name, 'claude')).find(isExecutable);
}

/** A clone has it among its dev dependencies. An installed package fetches that version into our cache, once. */
async function ownClaude(caller: Environment, say: (line: string) => void): Promise<string> {
  const own = claudeUnder(packageFile());
  if (own) return own;
  try {
    const prefix = await installPackage(`claude-code-${TESTED_VERSION}`, `${PACKAGE}@${TESTED_VERSION}`, caller, say);
    const fetched = claudeUnder(prefix);
    if (fetched) return fetched;
    throw new Error(`${prefix} has no program for this platform`);
  } catch (error) {
    throw new E2eError(
      'rehearsal_failed',
      `The rehearsal's own copy of Claude Code could not be installed with npm: ${messageOf(error)}`,
    );
  }
}

async function python(caller: Environment): Promise<string> {
  const program = 'import sys; print(sys.executable); sys.exit(sys.version_info < (3, 11))';
  const ran = await tryCommand(['python3', '-c', program], { cwd: process.cwd(), env: caller });
  if (ran.status === 0) return ran.stdout;
  throw new E2eError(
    'rehearsal_failed',
    `The stand-in Concorde needs \`python3\` to be 3.11 or later. ${ran.stdout} is not.`,
  );
}

/** Python and Node are linked too: a version manager's shims may not work under the rehearsal's HOME. */
export async function linkPrograms(bin: string, caller: Environment, say: (line: string) => void): Promise<void> {
  const programs = {
    claude: await ownClaude(caller, say),
    python3: await python(caller),
    node: process.execPath,
    'concorde-e2e': packageFile('dist/cli.cjs'),
  };
  mkdirSync(bin, { recursive: true });
  for (const [name, target] of Object.entries(programs)) {
    // A caller that is inside this rehearsal already has found the link itself.
    if (dirname(target) === bin) continue;
    rmSync(join(bin, name), { force: true });
    symlinkSync(target, join(bin, name));
  }
}
