import { createReadStream } from 'node:fs';

/** The rest of a longer line is dropped, so that output without line ends cannot fill our memory. */
const MAX_LINE_MB = 128;

/** Cuts bytes into lines at LF alone: a tool result may hold U+2028, where readline would cut an event in two. */
export class LineSplitter {
  #pending: Buffer[] = [];
  #pendingSize = 0;
  /** How many bytes it has been given. */
  size = 0;

  /** The lines that a chunk completes, each with the offset of its end. The chunk may be used again afterwards. */
  *push(chunk: Buffer): Generator<{ text: string; end: number }> {
    const base = this.size;
    this.size += chunk.length;
    let from = 0;
    for (let to = chunk.indexOf(0x0a); to !== -1; to = chunk.indexOf(0x0a, from)) {
      if (this.#pendingSize > 0) this.#keep(chunk.subarray(from, to));
      const text = this.#pendingSize > 0 ? this.flush() : chunk.toString('utf8', from, to).trim();
      from = to + 1;
      yield { text, end: base + from };
    }
    this.#keep(chunk.subarray(from));
  }

  /** What there is of a line without its line end. */
  flush(): string {
    this.#pendingSize = 0;
    return Buffer.concat(this.#pending.splice(0)).toString('utf8').trim();
  }

  #keep(piece: Buffer): void {
    this.#pendingSize += piece.length;
    if (this.#pendingSize > MAX_LINE_MB * 1e6) this.#pending.length = Math.min(this.#pending.length, 1);
    else if (piece.length > 0) this.#pending.push(Buffer.from(piece));
  }
}

/** Each line that is not blank, with the bytes that it lies in. */
export async function* linesIn(file: string): AsyncGenerator<{ text: string; start: number; end: number }> {
  const lines = new LineSplitter();
  let start = 0;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>)
    for (const { text, end } of lines.push(chunk)) {
      if (text !== '') yield { text, start, end };
      start = end;
    }
  const text = lines.flush();
  if (text !== '') yield { text, start, end: lines.size };
}
