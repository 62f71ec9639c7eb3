// The case's hold on the workspace lock, which keeps a run from working before its launch is complete.

import type { HolderNews, HolderOrder } from '../../adapters/concorde/lock-holder.js';
import { workspaceLockOf } from '../../adapters/concorde/owners-briefs.js';
import { runStoreOf } from '../../adapters/concorde/project.js';
import { E2eError } from '../../domain/common/errors.js';
import { isPosted, postMessage } from '../../engine/jobs/inbox.js';
import type { Job } from '../../engine/jobs/job.js';
import { StampedLog } from '../../engine/jobs/stamped-log.js';
import { startJob } from '../../engine/jobs/start.js';
import { packageFile } from '../../system/files/package.js';
import { readExcerpt } from '../../system/files/paths.js';
import { type Phase, VoidPhase } from './phase.js';
import { asStep } from './step.js';

/** The keeper's own deadline only backs up the holder's. */
const SLACK_SECONDS = 60;

export class Holder {
  readonly job: Job;
  readonly #log: StampedLog;

  constructor(phase: Phase) {
    this.job = phase.job(`lock-${phase.name}`);
    this.#log = new StampedLog(this.job.file('stdout'));
  }

  /** The last thing that it said. `gone` if it ended without a last word. */
  news(): { lock: HolderNews | 'waiting' | 'gone'; at: number } {
    const isRunning = this.job.state().state === 'running';
    const last = this.#log.events().at(-1);
    const lock = (last?.event.lock ?? 'waiting') as HolderNews | 'waiting';
    return { lock: !isRunning && (lock === 'waiting' || lock === 'held') ? 'gone' : lock, at: last?.at ?? 0 };
  }

  /** An order may be given twice. */
  order(order: HolderOrder): void {
    let number = 1;
    while (isPosted(this.job, number)) number += 1;
    postMessage(this.job, number, `${JSON.stringify(order)}\n`);
  }

  lost(): VoidPhase {
    const { lock } = this.news();
    if (lock === 'deadline') return new VoidPhase("the lock's holder let go at its deadline, while the case was down");
    return new VoidPhase(
      lock === 'replaced' ? "the workspace's lock file was replaced" : "the process of the lock's holder was lost",
    );
  }
}

export const takeLock = asStep({
  doing: 'Take the workspace lock',
  isDone: ({ play }) => play.lockedAt !== undefined,
  async advance(phase) {
    const { execution, request } = phase.ownersCase;
    const { worktree, task, limit } = request;
    const file = workspaceLockOf(runStoreOf(worktree), task);
    const holder = new Holder(phase);
    await startJob(execution, holder.job, () => ({
      argv: [process.execPath, packageFile('dist/holder.cjs'), file, String(limit)],
      cwd: '/',
      env: { NODE_OPTIONS: null },
      stdin: 'inbox',
      clockOffsetMs: phase.take.clockOffsetMs,
      deadlineSeconds: 3 * limit + SLACK_SECONDS,
    }));
    const { lock, at } = holder.news();
    if (lock === 'waiting') {
      return {
        until: phase.now() + limit + SLACK_SECONDS,
        folders: [holder.job.folder],
        isOver: () => holder.news().lock !== 'waiting',
      };
    }
    if (lock === 'busy') {
      const by = readExcerpt(file).trim() || 'a run';
      throw new E2eError(
        'workspace_busy',
        `${file} stayed held for ${limit} seconds, by ${by}. Let that run end, or raise --limit.`,
      );
    }
    const state = holder.job.state();
    if (lock === 'gone' && state.state === 'exited' && (state.exit.status ?? 1) > 0) {
      throw new E2eError('command_failed', `The lock ${file} cannot be taken. See \`stderr\`.`, {
        stderr: readExcerpt(holder.job.file('stderr')),
      });
    }
    if (lock !== 'held') throw holder.lost();
    phase.play.lockedAt = at;
    return null;
  },
});

export const releaseLock = asStep({
  doing: 'Release the lock',
  isDone: ({ play }) => play.releasedAt !== undefined,
  advance(phase) {
    if (phase.play.run === undefined) throw new Error('no run waits for the lock');
    const holder = new Holder(phase);
    const { lock, at } = holder.news();
    if (lock === 'held') {
      holder.order({ release: true });
      return {
        until: phase.now() + SLACK_SECONDS,
        folders: [holder.job.folder],
        isOver: () => holder.news().lock !== 'held',
      };
    }
    if (lock !== 'released') throw holder.lost();
    phase.play.releasedAt = at;
    return null;
  },
});
