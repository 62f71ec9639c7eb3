// Writes a report's files.
import { randomBytes } from 'node:crypto';
import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { replaceFile } from '../../system/files/replace.js';

/** Runs a step of writing a file, and words its failure. */
function writing<T>(target: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new E2eError('invalid_input', `The report cannot be written to ${target}: ${messageOf(error)}`, { target });
  }
}

/** As replaceFile, for a text that may be longer than a string can be. */
export async function streamFile(file: string, fill: (write: (text: string) => void) => Promise<void>): Promise<void> {
  const draft = `${file}.${randomBytes(4).toString('hex')}.tmp`;
  const descriptor = writing(file, () => openSync(draft, 'wx'));
  try {
    await fill((text) => writing(file, () => writeFileSync(descriptor, text)));
    writing(file, () => renameSync(draft, file));
  } finally {
    closeSync(descriptor);
    rmSync(draft, { force: true });
  }
}

export function makeFolder(folder: string): void {
  writing(folder, () => mkdirSync(folder, { recursive: true }));
}

export function writeTarget(file: string, text: string): void {
  writing(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, text);
  });
}
