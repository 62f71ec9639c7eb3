import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessId } from '../../domain/protocol/job.js';
import { isAlive, isSame } from './proc.js';

const GRACE_MS = 5000;
/** A process that outlasts SIGKILL by this long is stuck in the kernel, or is not ours to signal. */
const GIVE_UP_MS = 5000;

function signalProcess(id: ProcessId, signal: NodeJS.Signals): void {
  try {
    if (isAlive(id)) process.kill(id.pid, signal);
  } catch {
    // It ended meanwhile, or runs as another user.
  }
}

/**
 * Ends processes with SIGTERM, then SIGKILL. `find` is asked again until nothing is left, since the dying may start
 * more; one that was found once stays a target, also when it can no longer be told by its parent.
 */
export async function stopProcesses(find: () => ProcessId[] | Promise<ProcessId[]>, graceMs = GRACE_MS): Promise<void> {
  const began = performance.now();
  let targets: ProcessId[] = [];
  for (let pause = 10; ; pause = Math.min(pause * 2, 100)) {
    const fresh = (await find()).filter((found) => isAlive(found) && !targets.some((target) => isSame(target, found)));
    targets = [...targets.filter(isAlive), ...fresh];
    const elapsed = performance.now() - began;
    if (targets.length === 0 || elapsed > graceMs + GIVE_UP_MS) return;
    if (elapsed >= graceMs) for (const target of targets) signalProcess(target, 'SIGKILL');
    else for (const target of fresh) signalProcess(target, 'SIGTERM');
    await sleep(pause);
  }
}
