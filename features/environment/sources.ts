// What a build reads from the instance's repository.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { askGit, git, tryGit } from '../../adapters/git/git.js';
import { objectFormatFor } from '../../adapters/git/new-repository.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Recipe } from '../../domain/environment/definition.js';
import { fromConda, includedBy, isRequirement, linesOf } from '../../domain/environment/requirements.js';
import { INSTALL_SECONDS } from '../../system/files/cache.js';

/** From the project if it has the commit, and else from GitHub. */
async function fetchInto(
  tree: string,
  commit: string,
  project: string,
  recipe: Recipe,
  caller: Environment,
): Promise<void> {
  const args = (source: string): string[] => ['fetch', '-q', '--depth', '1', source, commit];
  const options = { timeoutSeconds: INSTALL_SECONDS };
  if ((await tryGit(args(project), tree, caller, options)).status === 0) return;
  await git(args(`https://github.com/${recipe.repository}.git`), tree, caller, options);
}

export async function checkOutBase(tree: string, project: string, recipe: Recipe, caller: Environment): Promise<void> {
  mkdirSync(tree);
  await git(['init', '-q', objectFormatFor(recipe.baseCommit)], tree, caller);
  await fetchInto(tree, recipe.baseCommit, project, recipe, caller);
  await git(['checkout', '-q', 'FETCH_HEAD'], tree, caller);
}

const condaFileSchema = z.object({
  dependencies: z.array(z.union([z.string(), z.object({ pip: z.array(z.string()).nullable() })])),
});

export interface Listed {
  /** Named as conda names them. On PyPI such a name may be a stranger's. */
  conda: string[];
  pip: string[];
}

/** The packages that the recipe leaves to conda or to a file of the project. */
export async function listedPackages(
  tree: string,
  project: string,
  recipe: Recipe,
  caller: Environment,
): Promise<Listed> {
  if (recipe.list === null) return { conda: recipe.condaPackages.flatMap(fromConda), pip: [] };
  const { commit, paths } = recipe.list;
  await fetchInto(tree, commit, project, recipe, caller);
  const read = (path: string): Promise<string | null> => askGit(['show', `FETCH_HEAD:${path}`], tree, caller);
  const seen = new Set<string>();
  const requirementsIn = async (path: string): Promise<string[]> => {
    if (seen.has(path)) return [];
    seen.add(path);
    const lines = linesOf((await read(path)) ?? '');
    const included = lines
      .flatMap((line) => includedBy(line) ?? [])
      .map((other) => requirementsIn(join(dirname(path), other)));
    return [...(await Promise.all(included)).flat(), ...lines.filter(isRequirement)];
  };
  for (const path of paths) {
    const text = await read(path);
    if (text === null) continue;
    if (!path.endsWith('.yml')) return { conda: [], pip: await requirementsIn(path) };
    const { dependencies } = condaFileSchema.parse((await import('yaml')).parse(text));
    return {
      conda: dependencies.flatMap((one) => (typeof one === 'string' ? fromConda(one) : [])),
      pip: dependencies.flatMap((one) => (typeof one === 'string' ? [] : (one.pip ?? []))).filter(isRequirement),
    };
  }
  throw new Error(`the commit ${commit} has none of ${paths.join(', ')}`);
}
