// An environment that was built, as it lies under our home. Nothing is ever run in it: see copy.ts.
import { join } from 'node:path';
import * as z from 'zod';
import { recipeSchema } from '../../domain/environment/definition.js';

export const environmentsFolder = (home: string): string => join(home, 'environments');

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
