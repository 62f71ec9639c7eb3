import type { FSWatcher } from 'node:fs';
import { watchAll } from '../../system/files/watch.js';

/** Something that a workflow waits for. */
export interface Awaited {
  name: string;
  /** A change in one of these has `isOver` asked at once. */
  folders: string[];
  /** For something that changes none of them, and should be noticed sooner than by the common probe. */
  probeMs?: number;
  isOver(): boolean;
}

/** Has the calling workflow signalled once the awaited thing is over. */
export type Watch = (awaited: Awaited) => void;

/** A killed process changes no file, so all that is awaited is also probed this often. */
const PROBE_MS = 500;
/** With many, it is probed less often, so that waiting stays cheap. */
const PROBE_MS_EACH = 10;

interface Entry {
  workflowId: string;
  awaited: Awaited;
  watchers: FSWatcher[];
  probe: NodeJS.Timeout | undefined;
}

/** One per worker. It holds only what activities can tell it again, so a new worker starts with none. */
export class Watcher {
  readonly #entries = new Map<string, Entry>();

  constructor(private readonly signal: (workflowId: string) => void) {
    this.#probeAll();
  }

  #probeAll(): void {
    for (const key of [...this.#entries.keys()]) this.#check(key);
    setTimeout(() => this.#probeAll(), Math.max(PROBE_MS, this.#entries.size * PROBE_MS_EACH)).unref();
  }

  add(workflowId: string, awaited: Awaited): void {
    const key = `${workflowId} ${awaited.name}`;
    this.#remove(key);
    const watchers = watchAll(awaited.folders, () => this.#check(key));
    const probe = awaited.probeMs === undefined ? undefined : setInterval(() => this.#check(key), awaited.probeMs);
    this.#entries.set(key, { workflowId, awaited, watchers, probe });
    this.#check(key);
  }

  /** Drops what some workflows wait for. */
  forget(isDropped: (workflowId: string) => boolean): void {
    for (const [key, { workflowId }] of this.#entries) if (isDropped(workflowId)) this.#remove(key);
  }

  #check(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    try {
      if (!entry.awaited.isOver()) return;
    } catch {
      // The workflow's activity will meet the same failure, and can report it.
    }
    this.#remove(key);
    this.signal(entry.workflowId);
  }

  #remove(key: string): void {
    for (const watcher of this.#entries.get(key)?.watchers ?? []) watcher.close();
    clearInterval(this.#entries.get(key)?.probe);
    this.#entries.delete(key);
  }
}
