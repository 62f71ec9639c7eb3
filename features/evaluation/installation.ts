// The second half of `concorde_untouched`: what the installer put into the project.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  FRAMEWORK,
  LOCAL_SETTINGS,
  ownPrefixes,
  parseReceipt,
  RECEIPT,
  shareOf,
} from '../../adapters/concorde/installation.js';
import { git } from '../../adapters/git/git.js';
import { firstOf } from '../../domain/common/text.js';
import { type Baselines, changeOf, type Problem } from '../../domain/dogfood/evaluation.js';
import { exists, textAt } from '../../system/files/paths.js';
import { changesIn, digestOf, entryOf, filesStartingWith, frameworkDigest } from './snapshot.js';
import { type Subject, shortDiff, type Worktree } from './subject.js';
import { changedFiles } from './worktree-files.js';

/** What dogfood.json alone can show. With our baselines, those tell of the files in more detail. */
function againstRecord({ project, record, baselines }: Subject): Problem[] {
  const file = join(project, RECEIPT);
  const receipt = parseReceipt(textAt(file));
  const texts: string[] = [];
  if (!baselines && frameworkDigest(join(project, FRAMEWORK)) !== record.framework) texts.push(`${FRAMEWORK} changed`);
  if (digestOf(file) !== record.receipt) texts.push(`the install receipt ${file} changed`);
  if (receipt === null) texts.push(`the install receipt ${file} cannot be read as a list of installed files`);
  for (const [path, digest] of receipt ? Object.entries(record.installed) : []) {
    if (!receipt?.files.includes(path)) texts.push(`${path} is no longer in the receipt`);
    else if (!baselines && digestOf(join(project, path)) !== digest) texts.push(`${path} changed`);
  }
  return texts.map((text) => ({ text }));
}

async function inFolders(subject: Subject, root: string, where: string, { folders }: Baselines): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [folder, baseline] of Object.entries(folders)) {
    // A task's worktree has none of its own. If it is given one, the launcher prefers that.
    if (root !== subject.project && !exists(join(root, folder))) continue;
    const changes = await changesIn(join(root, folder), baseline);
    if (changes.length === 0) continue;
    const edited = changes.find(({ how }) => how === 'changed')?.path;
    const pair = edited && [join(subject.clone, edited), join(root, folder, edited)];
    problems.push({
      text: `${folder} changed${where}: ${firstOf(changes.map(({ path, how }) => `${path} ${how}`))}`,
      diff: pair ? await shortDiff(['--no-index', '--', ...pair], root, subject.caller) : undefined,
    });
  }
  return problems;
}

/** Git keeps only whether a file can be run, so no more of a mode can be asked of a worktree that it made. */
const asGitKeeps = (entry: string): string =>
  entry.replace(/^\d+/, (mode) => (Number.parseInt(mode, 8) & 0o100 ? '755' : '644'));

/** The installed files among `due` that differ, each with what is said of it. */
async function changedInstalled(
  subject: Subject,
  worktree: Worktree,
  due: [string, string][],
): Promise<Map<string, string>> {
  const isPrimary = worktree.path === subject.project;
  const changes = new Map<string, string>();
  const perhapsConverted: string[] = [];
  for (const [path, baseline] of due) {
    const file = join(worktree.path, path);
    const entry = entryOf(file);
    const [before, now] = isPrimary ? [baseline, entry] : [asGitKeeps(baseline), entry && asGitKeeps(entry)];
    const how = changeOf(before, now);
    const isTold = isPrimary && path === RECEIPT && digestOf(file) !== subject.record.receipt;
    if (!how || isTold) continue;
    changes.set(path, `${path} ${how}`);
    const hasItsMode = before.split(' ')[0] === now?.split(' ')[0];
    if (!isPrimary && hasItsMode && subject.history.tree.has(path)) perhapsConverted.push(path);
  }
  // Git wrote a linked worktree's files, with the line ends that its settings ask for.
  const changed = await changedFiles(subject, worktree, perhapsConverted);
  for (const path of perhapsConverted) if (!changed.includes(path)) changes.delete(path);
  return changes;
}

async function inWorktree(subject: Subject, worktree: Worktree, baselines: Baselines): Promise<Problem[]> {
  const { project, history, record, caller } = subject;
  const { installed, shares } = baselines;
  const root = worktree.path;
  const isPrimary = root === project;
  const where = isPrimary ? '' : ` in the worktree ${root}`;
  const has = (path: string): boolean => exists(join(root, path));
  // One that was checked out from before the adoption has nothing of Concorde's.
  const isAdopted = isPrimary || Object.keys(installed).some(has);
  const isDue = ([path]: [string, unknown]): boolean =>
    isAdopted
      ? isPrimary || has(path) || (history.tree.has(path) && !worktree.isRemnant)
      : path === LOCAL_SETTINGS && has(path);
  const changes = await changedInstalled(subject, worktree, Object.entries(installed).filter(isDue));
  for (const path of ownPrefixes(Object.keys(installed)).flatMap((prefix) => filesStartingWith(root, prefix))) {
    if (!Object.hasOwn(installed, path) && !history.tree.has(path)) changes.set(path, `${path} is new`);
  }
  for (const [path, share] of Object.entries(shares).filter(isDue)) {
    if (isDeepStrictEqual(shareOf(path, textAt(join(root, path))), share)) continue;
    changes.set(
      path,
      path === LOCAL_SETTINGS ? `${path} changed beyond its approvals` : `Concorde's part of ${path} changed`,
    );
  }
  const files = Array.from(changes, async ([path, text]) => ({
    text: `${text}${where}`,
    diff: await shortDiff([record.project_head, '--', path], root, caller),
  }));
  return [...(await Promise.all(files)), ...(await inFolders(subject, root, where, baselines))];
}

async function inCommits(
  { history, project, record, caller }: Subject,
  { installed, shares }: Baselines,
): Promise<Problem[]> {
  const problems = new Map<string, Problem>();
  const prefixes = ownPrefixes(Object.keys(installed));
  const isOwn = (path: string): boolean =>
    Object.hasOwn(installed, path) || (!history.tree.has(path) && prefixes.some((prefix) => path.startsWith(prefix)));
  for (const { path, commit, mode, blob } of history.departures) {
    const isShared = Object.hasOwn(shares, path);
    if (problems.has(path) || !(isShared || isOwn(path))) continue;
    if (isShared) {
      // Neither a removal nor a submodule has a blob.
      const text = /^1[02]/.test(mode) ? await git(['cat-file', 'blob', blob], project, caller) : null;
      if (isDeepStrictEqual(shareOf(path, text), shares[path])) continue;
    }
    const diff = await shortDiff([record.project_head, commit, '--', path], project, caller);
    problems.set(path, { text: `${path} was changed in the commit ${commit}`, diff });
  }
  return [...problems.values()];
}

/** `primary` are the problems of the installation that the project's launcher runs. */
export async function installationProblems(subject: Subject): Promise<{ primary: Problem[]; elsewhere: Problem[] }> {
  if (subject.baselines === null) return { primary: againstRecord(subject), elsewhere: [] };
  // Baselines may have no entry for the local settings, and a new project has only those that it committed.
  const assumed = subject.history.tree.has(LOCAL_SETTINGS) ? {} : { [LOCAL_SETTINGS]: {} };
  const baselines = { ...subject.baselines, shares: { ...assumed, ...subject.baselines.shares } };
  const [primary = [], ...elsewhere] = await Promise.all([
    ...subject.worktrees.map((worktree) => inWorktree(subject, worktree, baselines)),
    inCommits(subject, baselines),
  ]);
  return { primary: [...primary, ...againstRecord(subject)], elsewhere: elsewhere.flat() };
}
