// Transcripts and outputs for people, as they grow.
import type { Attempt } from '../../domain/campaign/attempt.js';
import { isRunning } from '../../domain/campaign/no-result.js';
import type { Redactor } from '../../domain/common/secrets.js';
import { shorten } from '../../domain/common/text.js';
import { clock } from '../../domain/common/time.js';
import { speakerOf, textOf } from '../../domain/transcripts/entry-text.js';
import type { Entry } from '../../domain/transcripts/transcript.js';
import { outputText } from '../../features/evidence/outputs.js';
import { TranscriptReader } from '../../features/logs/reader.js';
import { type Source, select } from '../../features/logs/selection.js';
import { indented, type Screen } from '../context/screen.js';

/** The JSON has each text whole. */
const MAX_LENGTH = 4000;
const MARGIN = ' '.repeat(8);

export class LogsView {
  readonly #readers = new Map<string, TranscriptReader>();
  #title = '';

  constructor(
    private readonly screen: Screen,
    private readonly step: string | undefined,
    private readonly redact: Redactor,
  ) {}

  #say(title: string, lines: string[]): void {
    if (title !== this.#title) this.screen.say(`── ${title}`);
    this.#title = title;
    for (const line of lines) this.screen.say(line);
  }

  #readerOf(source: Source, place: number, { startedAt }: Attempt): TranscriptReader {
    const { name, worker } = source.files;
    const title = worker === undefined ? name : `${name} (${worker})`;
    const show = (entry: Entry): void => {
      const time = entry.at === null || startedAt === 0 ? '' : clock(entry.at - startedAt);
      const [first = '', ...rest] = indented(shorten(textOf(entry), MAX_LENGTH), `${MARGIN}  `);
      const who = `${entry.parent === null ? '' : 'subagent '}${speakerOf(entry)}`;
      this.#say(title, [`${time.padEnd(MARGIN.length)}${who}: ${first.trimStart()}`, ...rest]);
    };
    const key = worker ?? `${place}`;
    const reader = this.#readers.get(key) ?? new TranscriptReader(source, this.redact, show);
    this.#readers.set(key, reader);
    return reader;
  }

  /** Shows what is new. */
  async update(attempt: Attempt): Promise<void> {
    if (this.screen.quiet) return;
    for (const [place, source] of select(attempt, this.step).sources.entries())
      await this.#readerOf(source, place, attempt).read(source, !isRunning(attempt));
  }

  finish(attempt: Attempt): void {
    for (const output of select(attempt, this.step).outputs)
      this.#say(output.name, indented(shorten(outputText(output, this.redact), MAX_LENGTH), MARGIN));
    if (this.#title !== '') return;
    const isElsewhere = isRunning(attempt) && attempt.directory === null;
    this.screen.say(
      isElsewhere ? `It runs on ${attempt.host}, and its logs arrive when it ends.` : 'Nothing was logged.',
    );
  }
}
