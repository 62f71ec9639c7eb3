import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Stamped } from '../../domain/claude/live-events.js';
import { isObject, parseObject } from '../../domain/common/json.js';
import { LineSplitter } from '../../system/files/lines.js';
import { modifiedAt } from '../../system/files/paths.js';

/** The output of a job with a clock: a line `{"at", "event"}` for each JSON object that its child printed. */
export class StampedLog {
  readonly #lines = new LineSplitter();
  readonly #events: Stamped[] = [];

  constructor(readonly file: string) {}

  /** All events so far. Only what is new is read. */
  events(): Stamped[] {
    if (modifiedAt(this.file) === null) return this.#events;
    const descriptor = openSync(this.file, 'r');
    try {
      const chunk = Buffer.alloc(Math.max(0, fstatSync(descriptor).size - this.#lines.size));
      const length = readSync(descriptor, chunk, 0, chunk.length, this.#lines.size);
      for (const { text } of this.#lines.push(chunk.subarray(0, length))) {
        const { at, event } = parseObject(text) ?? {};
        if (typeof at === 'number' && isObject(event)) this.#events.push({ at, event });
      }
    } finally {
      closeSync(descriptor);
    }
    return this.#events;
  }
}
