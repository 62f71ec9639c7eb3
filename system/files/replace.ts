import { chmodSync, chownSync, closeSync, openSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';

export interface ReplaceOptions {
  /** For a new file. One that exists keeps its mode and owner. */
  mode?: number;
  /** Whether to wait until the text is on the disk. */
  flush?: boolean;
}

/** Not by pid, which containers that share a store have in common, nor by node:crypto, which every keeper would have to load. */
export const draftOf = (file: string, ending: string): string =>
  `${file}.${Math.floor(Math.random() * 2 ** 48).toString(16)}.${ending}`;

/**
 * Replaces a file in one step: a reader, or a crash, sees the old text or the new.
 * write-file-atomic would not do: it ignores a short write, so on a full disk it puts a cut file in place.
 */
export function replaceFile(file: string, text: string, { mode = 0o666, flush = true }: ReplaceOptions = {}): void {
  const old = statSync(file, { throwIfNoEntry: false });
  const draft = draftOf(file, 'tmp');
  try {
    writeFileSync(draft, text, { mode: old?.mode ?? mode, flush, flag: 'wx' });
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    if (old) chmodSync(draft, old.mode);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** As replaceFile, for a text that may be longer than a string can be. `attempt` runs each step of the writing. */
export async function replaceInPieces(
  file: string,
  fill: (write: (text: string) => void) => Promise<void>,
  attempt = <T>(action: () => T): T => action(),
): Promise<void> {
  const draft = draftOf(file, 'tmp');
  const descriptor = attempt(() => openSync(draft, 'wx'));
  try {
    await fill((text) => attempt(() => writeFileSync(descriptor, text)));
    attempt(() => renameSync(draft, file));
  } finally {
    closeSync(descriptor);
    rmSync(draft, { force: true });
  }
}
