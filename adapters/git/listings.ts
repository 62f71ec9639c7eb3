// What a repository holds, read without changing it.
import type { Environment } from '../../domain/common/secrets.js';
import { commandFailed } from '../../system/processes/failure.js';
import { entriesOf, git, IN_OUR_WORKTREE, tryGit } from './git.js';

export interface TreeEntry {
  mode: string;
  blob: string;
}

export const LINK_MODE = '120000';

/** What Git answers, or null for status 1, by which it says that there is none. Any other failure is an error. */
export async function answerOrNone(...args: Parameters<typeof tryGit>): Promise<string | null> {
  const ran = await tryGit(...args);
  if (ran.status === 1) return null;
  if (ran.status !== 0) throw commandFailed(ran);
  return ran.stdout;
}

export const commitOf = (revision: string, cwd: string, caller: Environment): Promise<string | null> =>
  answerOrNone(['rev-parse', '-q', '--verify', `${revision}^{commit}`], cwd, caller);

/** In a shallow clone, a commit that passes for the first still names its parents. */
export const lacksHistory = async (commit: string, cwd: string, caller: Environment): Promise<boolean> =>
  /^parent /m.test(await git(['rev-list', '--max-parents=0', '--format=raw', commit, '--'], cwd, caller));

export const asLines = (items: Iterable<string>): string => Array.from(items, (item) => `${item}\n`).join('');

/** Every commit, also one that no ref or reflog leads to. `git fsck` would read every object whole. */
export async function storedCommits(cwd: string, caller: Environment): Promise<string[]> {
  const args = [
    'cat-file',
    '--batch-all-objects',
    '--unordered',
    '--buffer',
    '--batch-check=%(objecttype) %(objectname)',
  ];
  return Array.from((await git(args, cwd, caller)).matchAll(/^commit (\w+)/gm), ([, commit = '']) => commit);
}

/** The stored commits that are no part of one commit's history. */
export async function commitsBeside(commit: string, cwd: string, caller: Environment): Promise<string[]> {
  const input = asLines([...(await storedCommits(cwd, caller)), `^${commit}`]);
  return entriesOf(await git(['rev-list', '--stdin', '--'], cwd, caller, { input }), '\n');
}

/** What a commit made of a file. A removal has the mode 000000. */
export interface FileChange extends TreeEntry {
  path: string;
  commit: string;
}

/** Each line is a commit, which is compared with its parents, or a commit and the one to compare it with. */
export async function changesOf(lines: string[], cwd: string, caller: Environment): Promise<FileChange[]> {
  if (lines.length === 0) return [];
  const args = ['diff-tree', '--stdin', '-r', '-m', '--root', '--no-renames', '-z'];
  const raw = await git(args, cwd, caller, { input: asLines(lines) });
  const changes: FileChange[] = [];
  let commit = '';
  for (const [, mode, blob = '', path = '', named] of raw.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]*)\0|(\w+)\0/g)) {
    commit = named ?? commit;
    if (mode !== undefined) changes.push({ path, commit, mode, blob });
  }
  return changes;
}

/** The files of a commit by path: all, or those at or below some paths. */
export async function treeOf(
  commit: string,
  paths: string[],
  cwd: string,
  caller: Environment,
): Promise<Map<string, TreeEntry>> {
  const listed = await git(['--literal-pathspecs', 'ls-tree', '-r', '-z', commit, '--', ...paths], cwd, caller);
  return new Map(
    entriesOf(listed).map((entry) => {
      const [mode = '', , blob = ''] = entry.split(/[ \t]/, 3);
      return [entry.slice(entry.indexOf('\t') + 1), { mode, blob }];
    }),
  );
}

/** The primary one first. */
export async function worktreesOf(cwd: string, caller: Environment): Promise<string[]> {
  const fields = entriesOf(await git(['worktree', 'list', '--porcelain', '-z'], cwd, caller));
  return fields.flatMap((field) => (field.startsWith('worktree ') ? field.slice('worktree '.length) : []));
}

export interface Tip {
  /** As a sentence names it: `on branch main`. */
  place: string;
  kind: 'branch' | 'tag' | 'stash';
  name: string;
  commit: string;
}

/** Every branch, tag and stash. */
export async function tipsOf(cwd: string, caller: Environment): Promise<Tip[]> {
  const format = '--format=%(refname) %(objectname) %(*objectname)';
  const refs = entriesOf(
    await git(['for-each-ref', format, 'refs/heads', 'refs/tags', 'refs/stash'], cwd, caller),
    '\n',
  );
  const tips: Tip[] = [];
  for (const [ref = '', object = '', peeled] of refs.map((line) => line.split(' '))) {
    const name = ref.replace(/^refs\/\w+\//, '');
    const commit = peeled || object;
    if (ref.startsWith('refs/heads/')) tips.push({ place: `on branch ${name}`, kind: 'branch', name, commit });
    else if (ref !== 'refs/stash') tips.push({ place: `under the tag ${name}`, kind: 'tag', name, commit });
    else {
      const stashed = entriesOf(await git(['rev-list', '--walk-reflogs', ref], cwd, caller), '\n');
      for (const [index, entry] of stashed.entries())
        tips.push({ place: `in stash@{${index}}`, kind: 'stash', name: `stash@{${index}}`, commit: entry });
    }
  }
  return tips;
}

/** The descendants of `from`, up to `to`, along first parents and the oldest first. At most `limit` of the newest. */
export async function firstParents(
  from: string,
  to: string,
  limit: number,
  cwd: string,
  caller: Environment,
): Promise<string[]> {
  const args = ['rev-list', '--first-parent', '--reverse', `--max-count=${limit}`, to, `^${from}`, '--'];
  // With --first-parent, this flag would lose a path that comes in through a merge.
  const descendants = new Set(
    entriesOf(await git(['rev-list', '--ancestry-path', to, `^${from}`, '--'], cwd, caller), '\n'),
  );
  return entriesOf(await git(args, cwd, caller), '\n').filter((commit) => descendants.has(commit));
}

export const isAncestor = async (earlier: string, later: string, cwd: string, caller: Environment): Promise<boolean> =>
  (await answerOrNone(['merge-base', '--is-ancestor', earlier, later], cwd, caller)) !== null;

/** By commit. */
export async function subjectsOf(commits: string[], cwd: string, caller: Environment): Promise<Map<string, string>> {
  const args = ['rev-list', '--no-walk', '--no-commit-header', '--format=%H %s', '--stdin', '--'];
  const lines = entriesOf(await git(args, cwd, caller, { input: asLines(commits) }), '\n');
  return new Map(lines.map((line) => [line.slice(0, line.indexOf(' ')), line.slice(line.indexOf(' ') + 1)]));
}

/** Where a worktree of ours differs from a commit. */
export async function changedPaths(tree: string, base: string, caller: Environment): Promise<string[]> {
  const listings = await Promise.all([
    git([...IN_OUR_WORKTREE, 'diff', '--name-only', '--no-renames', '-z', base, '--'], tree, caller),
    git(['ls-files', '--others', '-z'], tree, caller),
  ]);
  return listings.flatMap((listing) => entriesOf(listing));
}
