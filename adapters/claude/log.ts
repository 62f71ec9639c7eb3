import { open } from 'node:fs/promises';
import { RoundDigest } from '../../domain/claude/round-digest.js';
import { type JsonObject, parseObject } from '../../domain/common/json.js';
import { redactAll } from '../../domain/common/redaction.js';
import type { Redactor } from '../../domain/common/secrets.js';
import { escapeRegExp } from '../../domain/common/text.js';
import { isMissing } from '../../system/files/json.js';
import { LineSplitter } from '../../system/files/lines.js';

const CHUNK_BYTES = 1 << 20;

/** It gets each event with the offset of its line's end. If it returns a promise, the reading waits for that. */
export type EventHandler = (event: JsonObject, end: number) => unknown;

/** Reads a round's log, also while it grows. Lines that are no JSON object are passed over. */
export class LogReader {
  readonly digest = new RoundDigest();
  /** The beginning of the last line since a result that looked like an event and was none. */
  brokenLine: string | null = null;
  readonly #lines = new LineSplitter();
  /** Finds the few lines that need redacting, in one pass over each. */
  readonly #secrets: RegExp | null;
  #reading: Promise<unknown> = Promise.resolve();

  constructor(
    readonly file: string,
    private readonly each?: EventHandler,
    /** Each event is redacted before anything cuts its texts short. */
    private readonly redact?: Redactor,
  ) {
    this.#secrets = redact?.values.length ? new RegExp(redact.values.map(escapeRegExp).join('|')) : null;
  }

  /** How many bytes have been read. */
  get size(): number {
    return this.#lines.size;
  }

  /** Takes in the lines that were completed since the last call. */
  catchUp(): Promise<this> {
    const reading = this.#reading.then(() => this.#read());
    this.#reading = reading.catch(() => {});
    return reading.then(() => this);
  }

  /** Takes in all that is left, a last line without its line end included. */
  async finish(): Promise<this> {
    await this.catchUp();
    await this.#take(this.#lines.flush(), this.size);
    return this;
  }

  #take(text: string, end: number): unknown {
    if (!text.startsWith('{')) return undefined;
    const redact = this.#secrets?.test(text) ? this.redact : undefined;
    const parsed = parseObject(text);
    if (parsed === null) {
      this.brokenLine = Buffer.from((redact?.(text) ?? text).slice(0, 200)).toString();
      return undefined;
    }
    const event = redact ? redactAll(parsed, redact) : parsed;
    if (event.type === 'result') this.brokenLine = null;
    this.digest.add(event);
    return this.each?.(event, end);
  }

  async #read(): Promise<void> {
    const handle = await open(this.file).catch((error: unknown) => (isMissing(error) ? null : Promise.reject(error)));
    if (handle === null) return;
    try {
      const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(CHUNK_BYTES, (await handle.stat()).size - this.size)));
      while (buffer.length > 0) {
        const { bytesRead } = await handle.read(buffer, 0, buffer.length, this.size);
        if (bytesRead === 0) return;
        for (const { text, end } of this.#lines.push(buffer.subarray(0, bytesRead))) {
          const busy = this.#take(text, end);
          if (busy instanceof Promise) await busy;
        }
      }
    } finally {
      await handle.close();
    }
  }
}

export const digestLog = async (file: string, each?: EventHandler, redact?: Redactor): Promise<RoundDigest> =>
  (await new LogReader(file, each, redact).finish()).digest;
