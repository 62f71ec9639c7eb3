// The workers of an execution, for its progress: those at work are drawn, and what changes is said once.

import { existsSync } from 'node:fs';
import type { Redactor } from '../../domain/common/secrets.js';
import { redactJson } from '../../domain/common/secrets.js';
import type { Worker } from '../../domain/concorde/workers.js';
import type { Execution } from '../../engine/executions/execution.js';
import { isCampaign } from '../../features/campaign/resume.js';
import { workIn } from '../../features/work/runs.js';
import { namesIn } from '../../system/files/paths.js';
import { errorLine, workerLine } from './worker-lines.js';

/** A look probes the lock of each unfinished run, which starts a process. */
const LOOK_MS = 1000;
const MAX_TRIALS = 8;
const UNPRICED = 'Workers use tokens at a price of $0. Their cost is unknown, and is in no sum of dollars.';

interface Seen {
  worker: Worker;
  /** In a campaign, the trial that launched it. */
  trial: string | null;
}

function linesOf({ worker, trial }: Seen, width?: number): string[] {
  const error = errorLine(worker, width && width - 2);
  return [[trial, workerLine(worker)].filter(Boolean).join(' '), ...(error ? [`  ${error}`] : [])];
}

/** Such a command may have thousands of parts, which need not be read at every look. */
export const startsNoAgent = ({ record }: Execution): boolean =>
  ['campaign rejudge', 'grade --predictions'].includes(record.request.command);

export class WorkersView {
  #seen: Seen[] = [];
  #trials: Execution[] = [];
  #lookedAt = Number.NEGATIVE_INFINITY;
  readonly #said = new Map<string, string>();

  constructor(
    private readonly execution: Execution,
    private readonly redact: Redactor,
  ) {}

  get #isCampaign(): boolean {
    return isCampaign(this.execution);
  }

  /** Those whose cost the execution's own progress lacks. A campaign's has its workers' already. */
  get uncounted(): Worker[] {
    return this.#isCampaign ? [] : this.#seen.map(({ worker }) => worker);
  }

  /** Reads the records again, if that is due. */
  look(isLast = false): void {
    if (!isLast && performance.now() - this.#lookedAt < LOOK_MS) return;
    const workersIn = (execution: Execution, trial: string | null): Seen[] =>
      workIn(execution).workers.map((worker) => ({ worker: redactJson(worker, this.redact), trial }));
    if (this.#isCampaign)
      this.#seen = this.#trialsToRead().flatMap((trial) => workersIn(trial, trial.id.split('/').at(-1) ?? null));
    else this.#seen = startsNoAgent(this.execution) ? [] : workersIn(this.execution, null);
    this.#lookedAt = performance.now();
  }

  /** The lines of the workers at work, within so many rows and columns. */
  atWork(rows: number, columns: number): string[] {
    const running = this.#seen
      .filter(({ worker }) => worker.status === 'running')
      .map((seen) => linesOf(seen, columns));
    if (running.flat().length <= rows) return running.flat();
    const shown = running.slice(0, Math.max(0, rows - 1)).map(([line = '']) => line);
    return shown.length < running.length ? [...shown, `and ${running.length - shown.length} more workers`] : shown;
  }

  /** What has not been said yet. A campaign has too many workers to tell of those that do well. */
  news(withRunning: boolean): string[] {
    return this.#seen.flatMap((seen) => {
      const { id, run, status, unpriced_tokens } = seen.worker;
      if (status === 'running' && (!withRunning || this.#isCampaign)) return [];
      if (status === 'ok' && this.#isCampaign) return unpriced_tokens > 0 ? this.#once('unpriced', [UNPRICED]) : [];
      return this.#once(`${run}/${id}`, linesOf(seen));
    });
  }

  #once(key: string, lines: string[]): string[] {
    if (this.#said.get(key) === lines.join('\n')) return [];
    this.#said.set(key, lines.join('\n'));
    return lines;
  }

  /** The first trials under way on this host, and for a last time those that have ended since the last look. */
  #trialsToRead(): Execution[] {
    const ended = this.#trials.filter(({ isOpen }) => !isOpen);
    this.#trials = namesIn(this.execution.file('parts'))
      .filter((name) => !existsSync(this.execution.file('parts', name, 'result.json')))
      .slice(0, MAX_TRIALS)
      .flatMap((name) => this.execution.part(name) ?? []);
    return [...ended, ...this.#trials];
  }
}
