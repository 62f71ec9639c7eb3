// Files that a person wrote.
import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../domain/common/errors.js';

/** Without its byte order mark. Throws if it is too large, or not UTF-8. */
export function readUserText(file: string, largestMb: number): string {
  const stat = statSync(file);
  if (!stat.isFile() || stat.size > largestMb * 1e6) throw new Error(`it is no file of at most ${largestMb} MB`);
  return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
}

/** Throws an error that names the line, which Node's own often does not. */
export async function parseUserJson(text: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch (refusal) {
    const { parse } = await import('@humanwhocodes/momoa');
    try {
      parse(text);
    } catch (error) {
      const { line, column } = error as { line?: number; column?: number };
      if (line)
        throw new Error(
          `it is not JSON at line ${line}, column ${column}: ${messageOf(error).replace(/ \(\d+:\d+\)$/, '')}`,
        );
    }
    // What the other parser lets pass, such as a line break in a string, Node's does locate.
    const position = Number(/position (\d+)/.exec(messageOf(refusal))?.[1] ?? text.length);
    throw new Error(`it is not JSON at line ${text.slice(0, position).split('\n').length}: ${messageOf(refusal)}`);
  }
}
