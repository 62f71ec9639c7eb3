// An environment that was built, as it lies under our home. Nothing is ever run in it: see copy.ts.

import { join } from 'node:path';
import * as z from 'zod';
import { recipeSchema } from '../../domain/environment/definition.js';
import { namesIn } from '../../system/files/paths.js';

export const environmentsFolder = (home: string): string => join(home, 'environments');

/** Sessions and grades have a pool each, so that nothing which a session writes can reach a grade. */
export type PoolName = 'for-sessions' | 'for-grades';

export const UV_CACHE = 'uv';

const CACHES: string[] = ['for-sessions', 'for-grades', UV_CACHE] satisfies (PoolName | typeof UV_CACHE)[];

/** The caches hold files of every environment, so they go with any. They fill again by themselves. */
export function unusedEnvironments(home: string, isUnused: (path: string) => boolean): string[] {
  const [folder, names] = [environmentsFolder(home), namesIn(environmentsFolder(home))];
  const unused = names.filter((name) => !CACHES.includes(name) && isUnused(join(folder, name)));
  const caches = unused.length > 0 ? names.filter((name) => CACHES.includes(name)) : [];
  return [...caches, ...unused].map((name) => join(folder, name));
}

export const RECORD = 'environment.json';

export const builtSchema = z.object({
  recipe: recipeSchema,
  /** Where its Python, its packages and the project lay as it was built. Some of its files name them. */
  paths: z.object({ prefix: z.string(), venv: z.string(), tree: z.string() }),
  /** The folders of the project that are imported from. */
  roots: z.array(z.string()),
  /** The files that installing the project left in its tree. */
  generated: z.array(z.string()),
  packages: z.array(z.string()),
  /** The listed packages that could not be installed. */
  leftOut: z.array(z.string()),
});

export type Built = z.infer<typeof builtSchema> & { folder: string };
