import type { Environment } from '../../domain/common/secrets.js';
import { askGit, entriesOf, git } from './git.js';

export interface Status {
  /** Null before the first commit. */
  head: string | null;
  branch: string | null;
  upstream: string | null;
  /** The files that differ from `head`, new ones included. */
  changed: string[];
}

/** It writes nothing. */
export async function statusOf(worktree: string, caller: Environment): Promise<Status> {
  const args = [
    '--no-optional-locks',
    'status',
    '--porcelain=v2',
    '--branch',
    '-z',
    '--no-renames',
    '--untracked-files=all',
  ];
  const entries = entriesOf(await git(args, worktree, caller));
  const field = (name: string): string | null =>
    entries.map((entry) => new RegExp(`^# branch\\.${name} ([^(].*)`).exec(entry)?.[1]).find(Boolean) ?? null;
  const changed = entries.flatMap((entry) => /^(?:\? |1 (?:\S+ ){7}|u (?:\S+ ){9})(.*)/s.exec(entry)?.[1] ?? []);
  return { head: field('oid'), branch: field('head'), upstream: field('upstream'), changed };
}

/** The files that differ between a commit and the last one. */
export const changedSince = async (commit: string, worktree: string, caller: Environment): Promise<string[]> =>
  entriesOf(
    (await askGit(['diff-tree', '-r', '-z', '--name-only', '--no-renames', commit, 'HEAD'], worktree, caller)) ?? '',
  );
