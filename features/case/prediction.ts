// A session's change as the patch of a prediction.

import { isUtf8 } from 'node:buffer';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isOwnFolder } from '../../adapters/concorde/installation.js';
import { concordeFiles } from '../../adapters/concorde/own-files.js';
import { unlessDamaged } from '../../adapters/concorde/work.js';
import { gitBytes } from '../../adapters/git/git.js';
import { readableName, TreeDraft } from '../../adapters/git/tree-draft.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Execution } from '../../engine/executions/execution.js';
import { MAIN } from './kept-repository.js';

/** Unlike `git diff`, this heeds none of the user's settings for display. */
const DIFF = ['diff-tree', '-r', '--no-renames'];

/** Against the base commit, of the files that changed since the session began at `start`, less Concorde's own. */
export async function changeOf(execution: Execution, start: string, caller: Environment): Promise<string> {
  const { project, grading, concorde } = execution.request('case run');
  const { baseCommit } = grading.instance;
  const draft = new TreeDraft(join(project, '.git'), project, execution.scratch, caller);
  const changed = new Set((await draft.changes(start, MAIN)).map(({ path }) => path));
  const isConcordes = concorde === null ? null : unlessDamaged(() => concordeFiles(project), isOwnFolder);
  const changes = (await draft.changes(baseCommit, MAIN)).filter(
    ({ path, isNew }) => changed.has(path) && !isConcordes?.(readableName(path), !isNew),
  );
  if (changes.length === 0) return '';
  const tree = await draft.treeWith(baseCommit, changes);
  const diff = (...options: string[]): Promise<Buffer> =>
    gitBytes([...options, ...DIFF, '-p', '--binary', baseCommit, tree], project, caller);
  const patch = await diff();
  if (isUtf8(patch)) return patch.toString();
  // JSON cannot hold such bytes, but it can hold Git's encoding of a binary file.
  const attributes = join(execution.folder, 'binary.gitattributes');
  writeFileSync(attributes, '* -diff\n');
  return (await diff('-c', `core.attributesFile=${attributes}`)).toString();
}
