// From whatever a session left to one commit, which is what is graded and predicted.

import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bytesOf, GITLINK_MODE, readableName, TreeDraft } from '../../adapters/git/tree-draft.js';
import { type ChangedPath, isLeftOut, leftOutOf } from '../../domain/case/by-products.js';
import type { LeftOut } from '../../domain/case/record-schema.js';
import type { Environment } from '../../domain/common/secrets.js';
import { isReadable } from '../../system/files/paths.js';
import { tryCommand } from '../../system/processes/command.js';
import { type KeptRepository, MAIN } from './kept-repository.js';

export interface Worked {
  project: string;
  /** The commit at which the session began. */
  start: string;
  /** With Concorde only what was merged counts. Plain Claude Code leaves its change in the working tree. */
  onlyMerged: boolean;
}

/** Our own logs, if the session removed the rule that hides them. */
const LOGS = '.concorde/runs';

/** Lets the owner read every file, and enter and change every folder. */
async function unlock(project: string, caller: Environment): Promise<void> {
  const grant = (type: string, rights: string): string[] => [
    ...['-type', type, '!', '-perm', `-u=${rights}`],
    ...['-exec', 'chmod', `u+${rights}`, '{}', ';'],
  ];
  await tryCommand(['find', project, ...grant('d', 'rwx'), '-o', ...grant('f', 'r')], { cwd: '/', env: caller });
}

function describe(project: string, listed: string): ChangedPath {
  const path = listed.replace(/\/$/, '');
  let bytes = 0;
  try {
    bytes = lstatSync(Buffer.concat([Buffer.from(`${project}/`), bytesOf(path)])).size;
  } catch {
    // It was removed, or Git will pass over it too.
  }
  return { path, bytes, isRepository: path !== listed };
}

/** What is left out is not even stored, since it may be huge. */
async function workingTree(
  draft: TreeDraft,
  { project, parent, before }: { project: string; parent: string; before: string[] },
): Promise<{ tree: string; leftOut: LeftOut[] }> {
  await draft.reset(parent);
  const changed = (await draft.differing()).map((path) => describe(project, path));
  const known = leftOutOf(changed, before);
  const except = [...known, { path: LOGS }];
  await draft.addAll(except.map(({ path }) => path));
  const isNamed = isLeftOut(except);
  const refused = (await draft.differing()).map((path) => path.replace(/\/$/, '')).filter((path) => !isNamed(path));
  const leftOut = [...known, ...refused.map((path) => ({ path, why: 'unreadable' as const }))];
  return { tree: await draft.write(), leftOut };
}

/** The commit is in the kept repository. It follows the session's own commits, where those can be read. */
export async function commitWork(
  kept: KeptRepository,
  { project, start, onlyMerged }: Worked,
  caller: Environment,
): Promise<{ commit: string; leftOut: LeftOut[] }> {
  await unlock(project, caller);
  const tip = await kept.fetch(onlyMerged ? MAIN : 'HEAD');
  const parent = tip !== null && (await kept.descends(tip, start)) ? tip : start;
  const excludes = join(project, '.git/info/exclude');
  const settings: Record<string, string> = isReadable(excludes) ? { 'core.excludesFile': excludes } : {};
  const draft = new TreeDraft(kept.folder, project, dirname(kept.folder), caller, settings);
  const before = [...(await draft.sizes(start)).keys()];
  const left = onlyMerged && tip ? { tree: tip, leftOut: [] } : await workingTree(draft, { project, parent, before });

  // The session may have committed by-products itself.
  const [changes, sizes] = [await draft.changes(start, left.tree), await draft.sizes(left.tree)];
  const committed = leftOutOf(
    changes.map(({ path, mode, old }) => ({
      ...{ path, bytes: sizes.get(path) ?? 0 },
      isRepository: mode === GITLINK_MODE || old.mode === GITLINK_MODE,
    })),
    before,
  );
  const leftOut = [...new Map([...left.leftOut, ...committed].map((one) => [one.path, one])).values()];
  const isOut = isLeftOut(committed);
  const tree = await draft.treeWith(
    start,
    changes.filter(({ path }) => !isOut(path)),
  );
  const isSame = tree === (await kept.git('rev-parse', `${parent}^{tree}`));
  return {
    commit: isSame ? parent : await kept.git('commit-tree', '-p', parent, '-m', "The session's change", tree),
    leftOut: leftOut
      .map(({ path, why }) => ({ path: readableName(path), why }))
      .sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}
