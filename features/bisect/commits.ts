// The commits among which a bisection searches.
import { changesOf, firstParents, isAncestor, subjectsOf, treeOf } from '../../adapters/git/listings.js';
import { shortCommit } from '../../domain/campaign/bisection-result.js';
import { E2eError } from '../../domain/common/errors.js';
import { groupBy } from '../../domain/common/lists.js';
import type { Environment } from '../../domain/common/secrets.js';
import { shorten } from '../../domain/common/text.js';
import { digestOf } from '../campaign/store.js';

const MAX_COMMITS = 1000;

export interface Suspect {
  commit: string;
  subject: string;
  sameFiles: string[];
}

/** Whether a file of the checkout may reach a trial. */
type Matters = (path: string) => boolean;

/** For each commit of a line, a digest of its files that matter. */
async function digestsOf(line: string[], matters: Matters, cwd: string, caller: Environment): Promise<string[]> {
  const first = await treeOf(line[0] ?? '', [], cwd, caller);
  const steps = line.slice(1).map((commit, index) => `${commit} ${line[index]}`);
  const changes = (await changesOf(steps, cwd, caller)).filter(({ path }) => matters(path));
  const byCommit = groupBy(changes, ({ commit }) => commit);
  // Only what differs from the first commit.
  const changed = new Map<string, string>();
  return line.map((commit) => {
    for (const { path, mode, blob } of byCommit.get(commit) ?? []) {
      const old = first.get(path);
      if (old ? old.blob === blob && old.mode === mode : Number(mode) === 0) changed.delete(path);
      else changed.set(path, `${mode} ${blob}`);
    }
    return digestOf([...changed].sort());
  });
}

/** The good end comes first. A change that a later commit has undone is no suspect, nor is any commit between the two. */
export async function suspectsBetween(
  good: string,
  bad: string,
  matters: Matters,
  cwd: string,
  caller: Environment,
): Promise<Suspect[]> {
  const [from, to] = [shortCommit(good), shortCommit(bad)];
  if (good === bad) throw new E2eError('invalid_input', `--good and --bad are the same commit, ${from}.`);
  if (!(await isAncestor(good, bad, cwd, caller)))
    throw new E2eError(
      'invalid_input',
      `--good ${from} is no ancestor of --bad ${to}. Are they swapped? For two branches, give their merge base as --good.`,
    );
  const line = [good, ...(await firstParents(good, bad, MAX_COMMITS + 1, cwd, caller))];
  if (line.length > MAX_COMMITS + 1)
    throw new E2eError(
      'invalid_input',
      `More than ${MAX_COMMITS} commits lie between ${from} and ${to}. Give a later --good.`,
    );
  const [digests, subjects] = [await digestsOf(line, matters, cwd, caller), await subjectsOf(line, cwd, caller)];
  const suspects: (Suspect & { digest?: string })[] = [];
  for (const [index, commit] of line.entries()) {
    const earlier = suspects.findIndex(({ digest }) => digest === digests[index]);
    if (earlier < 0)
      suspects.push({
        commit,
        subject: shorten(subjects.get(commit) ?? '', 200),
        sameFiles: [],
        digest: digests[index],
      });
    else suspects.splice(earlier + 1);
    suspects[earlier]?.sameFiles.push(commit);
  }
  return suspects.map(({ digest: _, ...suspect }) => suspect);
}
