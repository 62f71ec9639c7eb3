import { linkSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type * as z from 'zod';
import { E2eError, errnoOf, isDamaged, messageOf } from '../../domain/common/errors.js';
import { pretty } from '../../domain/common/json.js';
import { draftOf, type ReplaceOptions, replaceFile } from './replace.js';
import { decodeText } from './text.js';

export const isMissing = (error: unknown): boolean => ['ENOENT', 'ENOTDIR'].includes(errnoOf(error) ?? '');

/** A file's text without its byte order mark, or null if there is no such file. */
export function readText(file: string): string | null {
  try {
    // Many records are asked for before they exist, and an error costs far more than this look.
    return statSync(file, { throwIfNoEntry: false }) ? decodeText(readFileSync(file)) : null;
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
}

/** A record in a known shape, or null if there is none. Without a schema the shape is taken on trust. */
export function readRecord<T>(file: string, schema?: z.ZodType<T>): T | null {
  const text = readText(file);
  if (text === null) return null;
  const invalid = (why: string): E2eError =>
    new E2eError('record_invalid', `${file} cannot be read: ${why}.`, { file });
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw invalid(messageOf(error));
  }
  if (!schema) return value as T;
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw invalid(parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'top'}: ${message}`).join('; '));
}

export function requireRecord<T>(file: string, schema: z.ZodType<T>): T {
  const record = readRecord(file, schema);
  if (record === null) throw new E2eError('record_invalid', `${file} is gone.`, { file });
  return record;
}

/** For a record that we can do without: one that is damaged counts as missing. */
export function readIntact<T>(file: string, schema?: z.ZodType<T>): T | null {
  try {
    return readRecord(file, schema);
  } catch (error) {
    if (isDamaged(error)) return null;
    throw error;
  }
}

/** Why a record cannot be read, or null. */
export function damageIn(read: () => unknown): string | null {
  try {
    read();
    return null;
  } catch (error) {
    if (isDamaged(error)) return error.message;
    throw error;
  }
}

export function writeRecord(file: string, value: unknown, options?: ReplaceOptions): void {
  replaceFile(file, pretty(value), options);
}

/** Creates a file, whole, unless it exists. Of any number of callers, exactly one gets true. */
export function claimRecord(file: string, value: unknown, { flush = true } = {}): boolean {
  const draft = draftOf(file, 'claim');
  try {
    writeFileSync(draft, pretty(value), { flush });
    linkSync(draft, file);
    return true;
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
