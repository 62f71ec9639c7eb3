// Follows the log of a running round, for the signs that it should be stopped.
import { statSync } from 'node:fs';
import { LogReader } from '../../adapters/claude/log.js';
import type { StopReason } from '../../domain/protocol/job.js';
import type { Limits } from '../../domain/session/limits.js';
import { type Conditions, isLockedOut, serverDown } from '../../domain/session/outcome.js';

/** The longest that Claude Code lets a hook hold up a turn. */
const WAKE_SECONDS = 600;

class Follower {
  readonly reader: LogReader;
  #doneAt: number | null = null;
  #isReading = false;

  constructor(log: string) {
    this.reader = new LogReader(log, () => {
      this.#doneAt = this.reader.digest.isDone ? (this.#doneAt ?? Date.now()) : null;
    });
  }

  /** Goes by what has been read, and has the rest read meanwhile. */
  stopDue({ idleTimeout, linger }: Limits, { servers }: Conditions): StopReason | null {
    const log = statSync(this.reader.file, { throwIfNoEntry: false });
    if (log === undefined) return null;
    if (!this.#isReading && log.size > this.reader.size) {
      this.#isReading = true;
      const done = (): boolean => (this.#isReading = false);
      this.reader.catchUp().then(done, done);
    }
    const { retry, atWork, isWakeDue } = this.reader.digest;
    if (isLockedOut(retry)) return 'credentials';
    if (serverDown(this.reader.digest, servers)) return 'mcp_server';
    const silentMs = log.size > this.reader.size ? 0 : Date.now() - log.mtimeMs;
    if (this.#doneAt === null) return !atWork && silentMs >= idleTimeout * 1000 ? 'silence' : null;
    const quietMs = Math.max(silentMs, Date.now() - this.#doneAt);
    if (isWakeDue) return quietMs >= Math.min(WAKE_SECONDS, idleTimeout) * 1000 ? 'silence' : null;
    return quietMs >= Math.min(linger, idleTimeout) * 1000 ? 'lingering' : null;
  }
}

/** A new worker reads each log again from its start. */
const followers = new Map<string, Follower>();

export function followerOf(job: string, log: string): Follower {
  const follower = followers.get(job) ?? new Follower(log);
  followers.set(job, follower);
  return follower;
}

/** The log of a round that has ended, read to its end. */
export function finishFollowing(job: string, log: string): Promise<LogReader> {
  const { reader } = followerOf(job, log);
  followers.delete(job);
  return reader.finish();
}
