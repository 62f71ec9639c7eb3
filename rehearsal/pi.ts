// The rehearsal's own copy of pi, and a Node that is new enough for it.
import { dirname, join } from 'node:path';
import type { Environment } from '../domain/common/secrets.js';
import { INSTALL_SECONDS, installOnce } from '../system/files/cache.js';
import { realPath } from '../system/files/paths.js';
import { runCommand, tryCommand } from '../system/processes/command.js';
import { findProgram, isExecutable } from '../system/processes/programs.js';
import { installPackage } from './programs.js';

const PACKAGE = '@earendil-works/pi-coding-agent';
const VERSION = '1.10.0';
const MIN_NODE = '22.19';
const INSTALLED_NODE = '24';

/** The program itself is returned, since a version manager's shim may not work under a worker's HOME. */
async function nodeOnPath(caller: Environment): Promise<string | undefined> {
  const programs = (caller.PATH ?? '').split(':').map((folder) => join(folder, 'node'));
  for (const program of new Set(programs.filter(isExecutable).map((path) => realPath(path)))) {
    const script = 'process.versions.node + "\\n" + process.execPath';
    const { stdout } = await tryCommand([program, '-p', script], { cwd: process.cwd(), env: caller });
    const [version = '', path] = stdout.split('\n');
    if (path && version.localeCompare(MIN_NODE, 'en', { numeric: true }) >= 0) return path;
  }
  return undefined;
}

async function nodeFromCondaForge(caller: Environment, say: (line: string) => void): Promise<string> {
  const micromamba = findProgram('micromamba', caller);
  const prefix = await installOnce(`node-${INSTALLED_NODE}`, caller, micromamba ? say : () => {}, async (folder) => {
    if (!micromamba) throw new Error(`it needs Node ${MIN_NODE} or later on the PATH, or micromamba to install one.`);
    const create = ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', `nodejs=${INSTALLED_NODE}`];
    await runCommand([micromamba, ...create], { cwd: '/', env: caller, timeoutSeconds: INSTALL_SECONDS });
  });
  return join(prefix, 'bin/node');
}

/** The command line that starts pi. What is missing is installed into our cache, once. */
export async function ownPi(caller: Environment, say: (line: string) => void): Promise<string[]> {
  const node = (await nodeOnPath(caller)) ?? (await nodeFromCondaForge(caller, say));
  // npm leaves out optional packages that the Node it runs on is too old for.
  const env = { ...caller, PATH: `${dirname(node)}:${caller.PATH}` };
  const prefix = await installPackage(`pi-${VERSION}`, `${PACKAGE}@${VERSION}`, env, say);
  return [node, join(prefix, 'node_modules/.bin/pi')];
}
