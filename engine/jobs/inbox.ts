// Input for a child whose stdin stays open. Messages are numbered from 1, and an empty one ends the input.

import { existsSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { claimRecord, readRecord } from '../../system/files/json.js';
import { watchAll } from '../../system/files/watch.js';
import type { Job } from './job.js';
import { retryOnFullDisk } from './output.js';

/** Without a watch, and with one. */
const [POLL_MS, SLOW_POLL_MS] = [50, 2000];

/** Posting a number again changes nothing, so a retried activity sends nothing twice. */
export function postMessage(job: Job, number: number, text: string): void {
  claimRecord(job.file('inbox', `${number}.json`), text);
}

export const isPosted = (job: Job, number: number): boolean => existsSync(job.file('inbox', `${number}.json`));

export const hasClosedInbox = (job: Job): boolean => existsSync(job.file('stdin-closed.json'));

/** The keeper's side: delivers each message once, in order. */
export async function deliverInbox(job: Job, stdin: Writable): Promise<void> {
  stdin.on('error', () => void retryOnFullDisk(() => claimRecord(job.file('stdin-closed.json'), true)).catch(() => {}));
  let wake = (): void => {};
  const watchers = watchAll([job.file('inbox')], () => wake());
  const poll = setInterval(() => wake(), watchers.length > 0 ? SLOW_POLL_MS : POLL_MS);
  try {
    for (let number = 1; ; ) {
      const text = readRecord<string>(job.file('inbox', `${number}.json`));
      if (text === '') break;
      if (text === null) {
        await new Promise<void>((resolve) => (wake = resolve));
      } else {
        stdin.write(text);
        number += 1;
      }
    }
  } finally {
    clearInterval(poll);
    for (const watcher of watchers) watcher.close();
    stdin.end();
  }
}
