// What was committed in a project since it was prepared, wherever the commit is now, even if nothing leads to it.
import { join } from 'node:path';
import { entriesOf, git } from '../../adapters/git/git.js';
import {
  asLines,
  changesOf,
  commitOf,
  type FileChange,
  storedCommits,
  type TreeEntry,
  treeOf,
} from '../../adapters/git/listings.js';
import type { Environment } from '../../domain/common/secrets.js';
import { namesIn, textAt } from '../../system/files/paths.js';
import { isCache } from './snapshot.js';

export interface History {
  /** The prepared commit was rewritten and pruned, so the rest is empty. */
  isLost: boolean;
  /** The files as prepared. */
  tree: Map<string, TreeEntry>;
  commits: Set<string>;
  /** Where a commit gave a file another content or mode than it was prepared with. Oldest first. */
  departures: FileChange[];
}

/** What the last fetch of each worktree brought, tags included. */
function fetchHeads(project: string): string[] {
  const linked = join(project, '.git/worktrees');
  const folders = [join(project, '.git'), ...namesIn(linked).map((name) => join(linked, name))];
  return folders.flatMap((folder) => textAt(join(folder, 'FETCH_HEAD'))?.match(/^[0-9a-f]{40,}/gm) ?? []);
}

async function fetchedCommits(project: string, head: string, caller: Environment): Promise<Set<string>> {
  // A remote branch's reflog has what upstream has since rewritten.
  const earlier = await git(['rev-list', '--walk-reflogs', '--remotes', '--'], project, caller);
  const input = asLines([...fetchHeads(project), ...entriesOf(earlier, '\n'), `^${head}`]);
  const args = ['rev-list', '--ignore-missing', '--remotes', '--stdin', '--'];
  return new Set(entriesOf(await git(args, project, caller, { input }), '\n'));
}

/** Leaves out the project's own history, older or newer, which a session may fetch in all honesty. */
async function sessionCommits(project: string, head: string, caller: Environment): Promise<Set<string>> {
  const list = async (starts: string[], ...options: string[]): Promise<string[][]> => {
    const args = ['rev-list', '--timestamp', '--parents', ...options, '--stdin', '--'];
    return entriesOf(await git(args, project, caller, { input: asLines(starts) }), '\n').map((line) => line.split(' '));
  };
  const [[prepared], others, fetched] = await Promise.all([
    list([head], '-1'),
    storedCommits(project, caller).then((stored) => list([...stored, `^${head}`], '--topo-order', '--reverse')),
    fetchedCommits(project, head, caller),
  ]);
  const descendants = new Set([head]);
  const own = new Set<string>();
  for (const [at, commit = '', ...parents] of others) {
    if (parents.some((parent) => descendants.has(parent))) descendants.add(commit);
    const isNew = Number(at) >= Number(prepared?.[0]) || parents.some((parent) => own.has(parent));
    if (descendants.has(commit) || (isNew && !fetched.has(commit))) own.add(commit);
  }
  return own;
}

export async function historyOf(project: string, head: string, caller: Environment): Promise<History> {
  if ((await commitOf(head, project, caller)) === null)
    return { isLost: true, tree: new Map(), commits: new Set(), departures: [] };
  const [tree, commits] = await Promise.all([treeOf(head, [], project, caller), sessionCommits(project, head, caller)]);
  const departures = (await changesOf([...commits], project, caller)).filter(({ path, mode, blob }) => {
    const prepared = tree.get(path);
    const isAsPrepared = prepared ? prepared.blob === blob && prepared.mode === mode : Number(mode) === 0;
    return !isAsPrepared && !isCache(path);
  });
  return { isLost: false, tree, commits, departures };
}
