// Takes credentials out of a program's output, which may be of any size and need not be text.
import { randomUUID } from 'node:crypto';
import { chmodSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { Redactor } from '../../domain/common/secrets.js';

const PIECE_BYTES = 1 << 20;

/** A file in pieces, none of which ends within a credential. Each is good only until the next. */
async function* piecesOf(file: string, secrets: Buffer[]): AsyncGenerator<Buffer> {
  const longest = Math.max(0, ...secrets.map(({ length }) => length));
  const buffer = Buffer.allocUnsafe(Math.min(PIECE_BYTES, statSync(file).size + 1) + 2 * longest);
  const handle = await open(file);
  try {
    for (let at = 0, isLast = false; !isLast; ) {
      const { bytesRead } = await handle.read(buffer, 0, buffer.length, at);
      isLast = bytesRead < buffer.length;
      const cut = bytesRead - longest;
      const ends = secrets.map((secret) => {
        const found = buffer.lastIndexOf(secret, cut - 1);
        return found < 0 ? 0 : found + secret.length;
      });
      const end = isLast ? bytesRead : Math.max(cut, ...ends);
      yield buffer.subarray(0, end);
      at += end;
    }
  } finally {
    await handle.close();
  }
}

const secretsOf = ({ values }: Redactor): Buffer[] => values.map((value) => Buffer.from(value));

/** Joins files into a new one, with a line end between each two. Every byte but a credential's stays as it is. */
export async function joinScrubbed(sources: string[], target: string, redact: Redactor): Promise<void> {
  const secrets = secretsOf(redact);
  const draft = `${target}.${randomUUID()}.draft`;
  const output = await open(draft, 'w');
  try {
    for (const [index, source] of sources.entries()) {
      if (index > 0) await output.writeFile('\n');
      for await (const piece of piecesOf(source, secrets)) {
        const isClean = !secrets.some((secret) => piece.includes(secret));
        await output.writeFile(isClean ? piece : redact(piece.toString('latin1')), 'latin1');
      }
    }
    renameSync(draft, target);
  } finally {
    await output.close();
    rmSync(draft, { force: true });
  }
}

/** The file keeps its mode, and its time, by which a run is dated. */
export async function scrubFile(file: string, redact: Redactor): Promise<void> {
  const secrets = secretsOf(redact);
  for await (const piece of piecesOf(file, secrets)) {
    if (!secrets.some((secret) => piece.includes(secret))) continue;
    const { mode, atimeMs, mtimeMs } = statSync(file);
    await joinScrubbed([file], file, redact);
    chmodSync(file, mode);
    return utimesSync(file, atimeMs / 1000, mtimeMs / 1000);
  }
}
