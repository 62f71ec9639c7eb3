// Reads the transcripts and outputs of a selection, also while they grow.
import { LogReader } from '../../adapters/claude/log.js';
import type { Redactor } from '../../domain/common/secrets.js';
import { type Entry, problemEntry, promptEntry } from '../../domain/transcripts/transcript.js';
import { isReadable } from '../../system/files/paths.js';
import { entryReader } from '../evidence/transcripts.js';
import { entryFilter, type Source } from './selection.js';

/** If it returns a promise, the reading waits for that. */
export type EntrySink = (entry: Entry) => unknown;

/** One transcript. Each call of `read` gives the entries that are new. */
export class TranscriptReader {
  readonly #logs: LogReader[] = [];
  readonly #entriesIn: ReturnType<typeof entryReader>;
  readonly #wanted: ReturnType<typeof entryFilter>;
  readonly #source: Source;

  constructor(
    source: Source,
    private readonly redact: Redactor,
    private readonly each: EntrySink,
  ) {
    this.#source = { ...source, periods: source.periods && [] };
    this.#entriesIn = entryReader(source.files);
    this.#wanted = entryFilter(this.#source);
  }

  async #give(entries: Entry[]): Promise<void> {
    for (const entry of entries.flatMap(this.#wanted)) await this.each(entry);
  }

  /** `isWhole`: nothing more will be written. */
  async read({ files, periods }: Source, isWhole: boolean): Promise<void> {
    this.#source.periods?.splice(0, Number.POSITIVE_INFINITY, ...(periods ?? []));
    for (const [index, { file, message }] of files.logs.entries()) {
      if (index === this.#logs.length) {
        if (!isWhole && !isReadable(file)) return;
        if (message !== null) await this.#give([promptEntry(this.redact(message))]);
        if (!isReadable(file)) await this.each(problemEntry(`The log ${file} is missing or cannot be read.`));
        const reader = new LogReader(
          isReadable(file) ? file : '/dev/null',
          (line) => this.#give(this.#entriesIn(line)),
          this.redact,
        );
        this.#logs.push(reader);
      }
      const reader = this.#logs[index] as LogReader;
      await (isWhole ? reader.finish() : reader.catchUp());
    }
  }
}
