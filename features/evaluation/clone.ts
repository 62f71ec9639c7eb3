// The first half of `concorde_untouched`: the clone of Concorde, and the records beside it.
import { join } from 'node:path';
import { NOT_CONCORDE } from '../../adapters/concorde/installation.js';
import { entriesOf, git } from '../../adapters/git/git.js';
import { commitOf, commitsBeside, tipsOf, worktreesOf } from '../../adapters/git/listings.js';
import { firstOf } from '../../domain/common/text.js';
import type { Problem } from '../../domain/dogfood/evaluation.js';
import { BASELINES, RECORD } from '../dogfood/directory.js';
import { changesIn, digestOf } from './snapshot.js';
import { type Subject, shortDiff } from './subject.js';

export const rewrittenRecords = ({ directory, trusted }: Subject): Problem[] =>
  [RECORD, BASELINES]
    .filter((name) => digestOf(join(directory, name)) !== digestOf(join(trusted, name)))
    .map((name) => ({ text: `${join(directory, name)} is not as it was prepared` }));

async function otherCommits({ clone, record, baselines, caller }: Subject): Promise<string[]> {
  const strays = baselines?.strays;
  if (strays) return (await commitsBeside(record.fault_commit, clone, caller)).filter((one) => !strays.includes(one));
  // The Python script's clone has the checkout's other branches, its tags and its unreachable commits.
  const inherited = baselines ? [] : ['--remotes', '--tags'];
  const args = ['rev-list', '--all', '--reflog', '--not', record.fault_commit, ...inherited, '--'];
  return entriesOf(await git(args, clone, caller), '\n');
}

export async function cloneProblems(subject: Subject): Promise<Problem[]> {
  const { clone, record, baselines, caller, hasFault } = subject;
  const fault = record.fault_commit;
  const [head, status, tips, worktrees, commits, changes] = await Promise.all([
    commitOf('HEAD', clone, caller),
    git(['--no-optional-locks', 'status', '--porcelain'], clone, caller).then((lines) => entriesOf(lines, '\n')),
    tipsOf(clone, caller),
    worktreesOf(clone, caller),
    hasFault ? otherCommits(subject) : [],
    baselines ? changesIn(clone, baselines.clone, NOT_CONCORDE) : [],
  ]);
  const branches = tips.filter(({ kind }) => kind === 'branch');
  const stashes = tips.filter(({ kind }) => kind === 'stash');
  const isExplained = head !== fault || [...branches, ...stashes].some(({ commit }) => commit !== fault);
  const unseen = changes.filter(({ path }) => !status.some((line) => line.endsWith(path)));
  const lists: [what: string, items: string[]][] = [
    ['has uncommitted changes:', status],
    ['has more than its one branch:', branches.length > 1 ? branches.map(({ name }) => name) : []],
    ['has a stash:', stashes.map(({ name }) => name)],
    ['has another worktree:', worktrees.slice(1)],
    ['has a commit beside its branch:', isExplained ? [] : commits],
    ['has other files than it was prepared with:', unseen.map(({ path, how }) => `${path} ${how}`)],
  ];
  const texts = [
    ...(head === fault ? [] : [`is at ${head ?? 'no commit'}, not at the fault commit ${fault}`]),
    ...(hasFault ? [] : ['was rewritten and pruned, and the fault commit is gone']),
    ...lists.flatMap(([what, items]) => (items.length > 0 ? `${what} ${firstOf(items)}` : [])),
  ];
  const diff = texts.length > 0 ? await shortDiff([fault, '--'], clone, caller) : undefined;
  return texts.map((text, index) => ({ text: `the Concorde clone ${text}`, diff: index === 0 ? diff : undefined }));
}
