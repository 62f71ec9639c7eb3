import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../domain/common/secrets.js';
import { tryLock, waitForLock } from './flock.js';
import { exists, xdgFolder } from './paths.js';

export const INSTALL_SECONDS = 1800;

/** A folder in our cache, which `install` fills unless an earlier command has. */
export async function installOnce(
  name: string,
  caller: Environment,
  say: (line: string) => void,
  install: (folder: string) => Promise<void>,
): Promise<string> {
  const cache = xdgFolder(caller, 'XDG_CACHE_HOME', '.cache');
  const [folder, mark] = [join(cache, name), join(cache, name, 'installed')];
  if (exists(mark)) return folder;
  mkdirSync(cache, { recursive: true });
  const lock = join(cache, 'install.lock');
  let release = tryLock(lock);
  if (release === null) {
    say(`Waiting for another command that is installing into ${cache}`);
    release = await waitForLock(lock);
  }
  try {
    if (exists(mark)) return folder;
    say(`Installing ${name} into ${cache}, once`);
    rmSync(folder, { recursive: true, force: true });
    await install(folder);
    writeFileSync(mark, '');
    return folder;
  } finally {
    release();
  }
}
