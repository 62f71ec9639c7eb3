// Each level of Concorde's work writes a trace.json in its folder, with its own cost or null.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isObject, parseObject } from '../../domain/json.js';
import { sumKnown } from '../../domain/spending.js';
import { readText } from '../files/json.js';
import { storeOf } from './project.js';
import { readRuns } from './run-store.js';

function costsBelow(folder: string): unknown[] {
  const traces = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (path) => basename(path) === 'trace.json',
  );
  return traces
    .map((path) => parseObject(readText(join(folder, path)) ?? '')?.usage)
    .map((usage) => isObject(usage) && usage.cost_usd);
}

/** Of the runs that started since then. Null if Concorde recorded none, or its records cannot be read. */
export function workersCost(store: string, sinceMs: number): number | null {
  try {
    const runs = readRuns(store).runs.filter(({ startedMicros }) => (startedMicros ?? 0) >= sinceMs * 1000);
    return sumKnown(runs.flatMap(({ folder }) => costsBelow(folder)));
  } catch {
    return null;
  }
}

export function workersCostIn(project: string, sinceMs: number): number | null {
  try {
    return workersCost(storeOf(project), sinceMs);
  } catch {
    return null;
  }
}
