import { existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { E2eError } from '../../domain/common/errors.js';

const MEBIBYTE = 2 ** 20;
/** Work does not begin with less room than this. */
export const MIN_SPACE_TO_START = 16 * MEBIBYTE;
/** With less, work under way is as good as stopped. */
export const MIN_SPACE_TO_CONTINUE = MEBIBYTE / 4;

/** On the disk that holds `path`, or would hold it. */
function freeBytes(path: string): number {
  let existing = path;
  while (!existsSync(existing)) existing = dirname(existing);
  const { bavail, bsize, blocks } = statfsSync(existing);
  // Some file systems report no size at all.
  return blocks === 0 ? Number.POSITIVE_INFINITY : bavail * bsize;
}

export const hasSpace = (path: string, needed: number): boolean => freeBytes(path) >= needed;

export function requireSpace(path: string, needed: number, then: string, extras: Record<string, unknown> = {}): void {
  const free = freeBytes(path);
  if (free >= needed) return;
  const detail = `The disk that holds ${path} is full (${(free / MEBIBYTE).toFixed(1)} MiB free). Free some space, then ${then}.`;
  throw new E2eError('disk_full', detail, { path, ...extras });
}
