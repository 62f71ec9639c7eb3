// When the worker of a home did not run. That time counts towards no limit that judges the subject.

import { join } from 'node:path';
import { readIntact, writeRecord } from '../../system/files/json.js';
import type { Freeze } from '../../system/processes/freezes.js';
import { FreezeWatch } from '../../system/processes/freezes.js';
import { runtimeFolder } from './home.js';

const watches = new Map<string, FreezeWatch>();

function begin(home: string): FreezeWatch {
  const file = join(runtimeFolder(home), 'freezes.json');
  const keep = (freezes: Freeze[]): void => {
    try {
      writeRecord(file, freezes);
    } catch (error) {
      console.error(`Only this worker will know of a freeze: ${error}`);
    }
  };
  return new FreezeWatch(keep, readIntact<Freeze[]>(file) ?? []);
}

/** A worker begins to watch with its first call. */
export function freezesOf(home: string): Freeze[] {
  const watch = watches.get(home) ?? begin(home);
  watches.set(home, watch);
  return watch.freezes();
}
