// Why an open execution does not get on for now. Each note lies in the folder of its command, and lapses by itself.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readIntact, writeRecord } from '../../system/files/json.js';
import { modifiedAt } from '../../system/files/paths.js';
import type { Execution } from './execution.js';
import { folderOf } from './home.js';

const fileOf = ({ home, rootId }: Execution, name: string): string => join(folderOf(home, rootId), name);

/** When a usage limit that it has met is reset, or null. All parts of a command share one login, and so its limit. */
export function waitsUntil(execution: Execution): number | null {
  const until = readIntact(fileOf(execution, 'waiting.json'), z.number());
  return until !== null && until > Date.now() ? until : null;
}

export function noteUsageLimit(execution: Execution, until: number): void {
  if (until > (waitsUntil(execution) ?? Date.now())) writeRecord(fileOf(execution, 'waiting.json'), until);
}

/** A step that meets a passing fault is tried again at least every five seconds. */
const HELD_UP_MS = 12_000;

export function noteHeldUp(execution: Execution, why: string): void {
  try {
    writeRecord(fileOf(execution, 'held-up.json'), why, { flush: false });
  } catch {
    // The fault may be the disk's.
  }
}

/** The passing fault that one of its steps keeps meeting, or null. */
export function heldUpBy(execution: Execution): string | null {
  const file = fileOf(execution, 'held-up.json');
  const isFresh = Date.now() - (modifiedAt(file) ?? 0) < HELD_UP_MS;
  return isFresh ? readIntact(file, z.string()) : null;
}

/** The step that it was held up in has worked. */
export const clearHeldUp = (execution: Execution): void => rmSync(fileOf(execution, 'held-up.json'), { force: true });
