import { type FSWatcher, watch } from 'node:fs';

/** Leaves out a path that is gone, or for which the system allows no more watches. So callers must poll as well. */
export const watchAll = (paths: string[], changed: () => void): FSWatcher[] =>
  paths.flatMap((path) => {
    try {
      return watch(path, { persistent: false }, changed).on('error', () => {});
    } catch {
      return [];
    }
  });
