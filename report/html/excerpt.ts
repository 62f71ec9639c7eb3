// As much of a transcript as the page has room for.

import { createHash } from 'node:crypto';
import type { Attempt, TranscriptFiles } from '../../domain/campaign/attempt.js';
import { type Clipped, clip, shorten } from '../../domain/common/text.js';
import { withoutVolatile } from '../../domain/common/volatile.js';
import { isError, textOf } from '../../domain/transcripts/entry-text.js';
import type { Entry } from '../../domain/transcripts/transcript.js';
import { workerOf } from '../model.js';
import type { Line } from '../shared/views.js';
import { scriptJson, visible } from '../text.js';

/** Room is counted in characters of JSON. */
export const PAGE_ROOM = 40_000_000;
export const TRANSCRIPT_ROOM = 1_000_000;
/** A transcript that is too long first has its entries cut shorter, and only then loses its middle. */
const MAX_ENTRY_LENGTH = 8000;
const TIGHTER_LIMITS = [4000, 2000, 1000, 500];

/** Workers that ended well are the most numerous and the least read, so they give way when room is short. */
export const sharesOf = (attempt: Attempt, files: TranscriptFiles): number =>
  workerOf(attempt, files)?.status === 'ok' ? 1 : 10;

export const OUTPUT_SHARES = 3;

function showable(text: string | Clipped): string | Clipped {
  return typeof text === 'string' ? visible(text) : [visible(text[0]), text[1], visible(text[2])];
}

/** A model never words a thing the same way twice. What it is told, and what it does, can be the same. */
const COMPARED = ['prompt', 'call', 'output'];

const hashOf = (text: string): string => createHash('sha1').update(withoutVolatile(text)).digest('base64').slice(0, 6);

/** To a tenth, since the wakes of an owners case lie that close together. */
export const secondsFrom = (origin: number, at: number): number => Math.max(0, Math.round((at - origin) / 100) / 10);

/** The start of the one clock of an attempt's steps and transcripts. Null if it has no times. */
export function originOf({ startedAt, timeline }: Attempt): number | null {
  const first = timeline.reduce(
    (earliest, { from }) => Math.min(earliest, from),
    startedAt || Number.POSITIVE_INFINITY,
  );
  return Number.isFinite(first) ? first : null;
}

const sizeOf = (line: Line): number => scriptJson(line).length + 1;

/** The first and the last lines of however many it is given, each end within half of the room. */
class Ends {
  readonly head: Line[] = [];
  readonly tail: Line[] = [];
  #headSize = 0;
  #tailSize = 0;
  omitted = 0;

  constructor(private readonly room: number) {}

  add(line: Line): void {
    const size = sizeOf(line);
    if (this.tail.length + this.omitted === 0 && this.#headSize + size <= this.room / 2) {
      this.head.push(line);
      this.#headSize += size;
      return;
    }
    this.tail.push(line);
    this.#tailSize += size;
    while (this.#headSize + this.#tailSize > this.room) {
      this.#tailSize -= sizeOf(this.tail.shift() as Line);
      this.omitted += 1;
    }
  }

  /** Takes note of lines that are missing at this point, which makes all since the head part of the one gap. */
  skip(missing: number): void {
    this.omitted += this.tail.splice(0).length + missing;
    this.#tailSize = 0;
  }
}

export class Excerpt {
  // More than the room, as the entries may yet be cut shorter.
  readonly #ends = new Ends(4 * TRANSCRIPT_ROOM);

  /** `origin` is the start of its attempt's clock, if that is known. `isCompared`: it may be put beside another. */
  constructor(
    private origin: number | null,
    private readonly isCompared = false,
  ) {}

  add(entry: Entry): void {
    const text = textOf(entry);
    const line: Line = { kind: entry.kind, text: showable(clip(text, MAX_ENTRY_LENGTH)) };
    this.origin ??= entry.at;
    if (entry.kind === 'call') line.tool = visible(shorten(entry.tool, 200));
    if ('id' in entry) line.call = entry.id.slice(-12);
    if (entry.at !== null) line.at = secondsFrom(this.origin ?? 0, entry.at);
    if (isError(entry)) line.isError = true;
    if (entry.parent !== null) line.isSubagent = true;
    if (this.isCompared && (line.isError || COMPARED.includes(entry.kind))) line.hash = hashOf(`${line.tool} ${text}`);
    this.#ends.add(line);
  }

  lines(room: number): Line[] {
    let lines = [...this.#ends.head, ...this.#ends.tail];
    for (const limit of TIGHTER_LIMITS) {
      if (this.#ends.omitted === 0 && scriptJson(lines).length <= room) return lines;
      lines = lines.map((line) => ({ ...line, text: clip(line.text, limit) }));
    }
    const ends = new Ends(room);
    const seam = this.#ends.omitted > 0 ? this.#ends.head.length : -1;
    for (const [index, line] of lines.entries()) {
      if (index === seam) ends.skip(this.#ends.omitted);
      ends.add(line);
    }
    if (ends.omitted === 0) return lines;
    const text = `Entries left out here: ${ends.omitted.toLocaleString('en')}. \`concorde-e2e logs\` has them all.`;
    return [...ends.head, { kind: 'gap', text, omitted: ends.omitted }, ...ends.tail];
  }
}
