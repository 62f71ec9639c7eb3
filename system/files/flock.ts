// BSD flock(2), which Node lacks. Handed a descriptor, util-linux's flock(1) locks it and exits, and the lock stays ours.
import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { E2eError } from '../../domain/common/errors.js';
import { isMissing } from './json.js';

const WOULD_BLOCK = 75;

export function tryFlock(descriptor: number, mode: '--shared' | '--exclusive'): boolean {
  const { status, error, stderr } = spawnSync('flock', [mode, '--nonblock', '-E', String(WOULD_BLOCK), '3'], {
    stdio: ['ignore', 'ignore', 'pipe', descriptor],
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
  });
  if (status === 0 || status === WOULD_BLOCK) return status === 0;
  const cause = error?.message ?? stderr.toString().trim();
  throw new E2eError('command_failed', `\`flock\` cannot be used (${cause}). Install util-linux.`);
}

/** Whether someone holds the file exclusively. It never creates the file, and never waits. */
export function isLocked(file: string): boolean {
  let descriptor: number;
  try {
    descriptor = openSync(file, 'r');
  } catch (error) {
    if (isMissing(error)) return false;
    throw error;
  }
  try {
    return !tryFlock(descriptor, '--shared');
  } finally {
    closeSync(descriptor);
  }
}

/** Takes the lock, until the returned function is called or this process dies. Null if another holds it. */
export function tryLock(file: string): (() => void) | null {
  const descriptor = openSync(file, 'a');
  if (tryFlock(descriptor, '--exclusive')) return () => closeSync(descriptor);
  closeSync(descriptor);
  return null;
}

/** Unlike a lock folder, this one needs no time to go stale after its holder was killed. */
export async function waitForLock(file: string): Promise<() => void> {
  for (;;) {
    const release = tryLock(file);
    if (release) return release;
    await sleep(50);
  }
}
