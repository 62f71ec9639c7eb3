// Files that a person wrote.

import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../domain/common/errors.js';
import { decodeText } from './text.js';

/** Without its byte order mark. Throws if it is too large, or not UTF-8. */
export function readUserText(file: string, largestMb: number): string {
  const stat = statSync(file);
  if (!stat.isFile() || stat.size > largestMb * 1e6) throw new Error(`it is no file of at most ${largestMb} MB`);
  return decodeText(readFileSync(file), { strict: true });
}

/** Throws an error that names the line, which Node's own often does not. */
export async function parseUserJson(text: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { visit } = await import('jsonc-parser');
    let place: string | undefined;
    const onError = (_code: number, _offset: number, _length: number, line: number, column: number): void => {
      place ??= ` at line ${line + 1}, column ${column + 1}`;
    };
    visit(text, { onError }, { disallowComments: true });
    throw new Error(`it is not JSON${place ?? ''}: ${messageOf(error).replace(/, (\.\.\.)?".*/s, '')}`);
  }
}
