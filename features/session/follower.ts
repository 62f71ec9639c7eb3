// Follows the log of a running round, for the signs that it should be stopped.

import { statSync } from 'node:fs';
import { LogReader } from '../../adapters/claude/log.js';
import type { Redactor } from '../../domain/common/secrets.js';
import type { StopReason } from '../../domain/protocol/job.js';
import type { Limits } from '../../domain/session/limits.js';
import { type Conditions, isLockedOut, serverDown } from '../../domain/session/outcome.js';
import type { Job } from '../../engine/jobs/job.js';
import type { Freeze } from '../../system/processes/freezes.js';
import { frozenMs } from '../../system/processes/freezes.js';

/** The longest that Claude Code lets a hook hold up a turn. */
const WAKE_SECONDS = 600;

class Follower {
  readonly reader: LogReader;
  #doneAt: number | null = null;
  #isReading = false;

  constructor(
    private readonly job: Job,
    log: string,
    redact: Redactor,
  ) {
    const each = (): void => {
      this.#doneAt = this.reader.digest.isDone ? (this.#doneAt ?? Date.now()) : null;
    };
    this.reader = new LogReader(log, each, redact);
  }

  /** Whether so long has passed since then while we ran. The keeper also knows of a freeze that no worker saw. */
  #hasPassed(seconds: number, since: number, freezes: Freeze[]): boolean {
    const spareMs = Date.now() - since - seconds * 1000;
    return spareMs >= frozenMs(freezes, since) && spareMs >= frozenMs(this.job.freezes(), since);
  }

  /** Goes by what has been read, and has the rest read meanwhile. */
  stopDue({ idleTimeout, linger }: Limits, { servers }: Conditions, freezes: Freeze[]): StopReason | null {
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
    const heardAt = log.size > this.reader.size ? Date.now() : log.mtimeMs;
    if (this.#doneAt === null) return !atWork && this.#hasPassed(idleTimeout, heardAt, freezes) ? 'silence' : null;
    const patience = Math.min(isWakeDue ? WAKE_SECONDS : linger, idleTimeout);
    if (!this.#hasPassed(patience, Math.min(heardAt, this.#doneAt), freezes)) return null;
    return isWakeDue ? 'silence' : 'lingering';
  }
}

/** A new worker reads each log again from its start. */
const followers = new Map<string, Follower>();

export function followerOf(job: Job, log: string, redact: Redactor): Follower {
  const follower = followers.get(job.marker) ?? new Follower(job, log, redact);
  followers.set(job.marker, follower);
  return follower;
}

/** The log of a round that has ended, read to its end. */
export function finishFollowing(job: Job, log: string, redact: Redactor): Promise<LogReader> {
  const { reader } = followerOf(job, log, redact);
  followers.delete(job.marker);
  return reader.finish();
}
