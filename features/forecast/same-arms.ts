import { git } from '../../adapters/git/git.js';
import type { Plan } from '../../domain/campaign/campaign.js';
import { groupBy } from '../../domain/common/lists.js';
import type { Environment } from '../../domain/common/secrets.js';

/** The names of each set of arms that have the same files and models. Two commits may well have one tree. */
export async function sameArms({ arms, checkout }: Plan, caller: Environment): Promise<string[][]> {
  if (arms.length < 2) return [];
  const trees = new Map<string | null, string>();
  for (const { commit, snapshot } of arms)
    if (commit !== null && checkout !== null && !trees.has(commit))
      trees.set(commit, await git(['rev-parse', `${commit}^{tree}`], snapshot ?? checkout, caller));
  const groups = groupBy(arms, ({ commit, model, workerModel }) =>
    JSON.stringify([trees.get(commit), model, commit && workerModel]),
  );
  return [...groups.values()].filter(({ length }) => length > 1).map((same) => same.map(({ name }) => name));
}
