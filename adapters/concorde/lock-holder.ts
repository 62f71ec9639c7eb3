// Holds a workspace's lock as Concorde's runs do: `holder.cjs <lock file> <seconds>`. It runs as a job.
// It waits that long for the lock, and then holds it at most that long, or until the time that it is sent.
import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, statSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryFlock } from '../../system/files/flock.js';
import { monotonicMs } from '../../system/processes/clock.js';

export type HolderOrder = { untilSteadyMs: number } | { release: true };

/** `released` is the only end at which the lock was held for as long as it was wanted. */
export type HolderNews = 'held' | 'busy' | 'released' | 'deadline' | 'replaced' | 'stopped';

const POLL_MS = 200;

const [file = '', seconds = ''] = process.argv.slice(2);

const tell = (lock: HolderNews): void => void process.stdout.write(`${JSON.stringify({ lock })}\n`);

/** Closing a task removes its lock file, and a lock on a removed file keeps nobody out. */
const isCurrent = (descriptor: number): boolean =>
  statSync(file, { throwIfNoEntry: false })?.ino === fstatSync(descriptor).ino;

async function take(): Promise<number | null> {
  for (const giveUpAt = monotonicMs() + Number(seconds) * 1000; ; await sleep(POLL_MS)) {
    mkdirSync(dirname(file), { recursive: true });
    // Without truncating: the line in it may be that of the real holder.
    const descriptor = openSync(file, 'a');
    if (tryFlock(descriptor, '--exclusive') && isCurrent(descriptor)) return descriptor;
    closeSync(descriptor);
    if (monotonicMs() >= giveUpAt) return null;
  }
}

function hold(descriptor: number): Promise<HolderNews> {
  return new Promise((end) => {
    let deadline = setTimeout(end, Number(seconds) * 1000, 'deadline');
    setInterval(() => isCurrent(descriptor) || end('replaced'), POLL_MS);
    process.on('SIGTERM', () => end('stopped'));
    const orders = createInterface({ input: process.stdin }).on('close', () => end('stopped'));
    orders.on('line', (line) => {
      const order: HolderOrder = JSON.parse(line);
      clearTimeout(deadline);
      if ('release' in order) end(isCurrent(descriptor) ? 'released' : 'replaced');
      else deadline = setTimeout(end, Math.max(0, order.untilSteadyMs - monotonicMs()), 'deadline');
    });
  });
}

async function main(): Promise<void> {
  const descriptor = await take();
  if (descriptor === null) return tell('busy');
  const held = hold(descriptor);
  const holder = { holder: 'the owners case of concorde-e2e', pid: process.pid, since: new Date().toISOString() };
  ftruncateSync(descriptor);
  writeSync(descriptor, `${JSON.stringify(holder)}\n`);
  tell('held');
  const why = await held;
  ftruncateSync(descriptor);
  // Told first, so that the news is never later than the end of the run that waits for the lock.
  tell(why);
  closeSync(descriptor);
}

// With its keeper gone, nobody hears it, and its stdin's end makes it let go.
process.stdout.on('error', () => {});
void main().then(() => process.exit(0));
