// Writes a report's files.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { replaceFile, replaceInPieces } from '../../system/files/replace.js';

/** Runs a step of writing a file, and words its failure. */
function writing<T>(target: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new E2eError('invalid_input', `The report cannot be written to ${target}: ${messageOf(error)}`, { target });
  }
}

export const streamFile = (file: string, fill: (write: (text: string) => void) => Promise<void>): Promise<void> =>
  replaceInPieces(file, fill, (action) => writing(file, action));

export function makeFolder(folder: string): void {
  writing(folder, () => mkdirSync(folder, { recursive: true }));
}

export function writeTarget(file: string, text: string): void {
  writing(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, text);
  });
}
