// A session's change as the patch of a prediction.

import { isUtf8 } from 'node:buffer';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { concordeFiles } from '../../adapters/concorde/own-files.js';
import { entriesOf, forGit, git, gitBytes } from '../../adapters/git/git.js';
import { treeOf } from '../../adapters/git/listings.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Execution } from '../../engine/executions/execution.js';
import { runCommand } from '../../system/processes/command.js';

/** Unlike `git diff`, this heeds none of the user's settings for display. */
const DIFF = ['diff-tree', '-r', '--no-renames'];

/** The base commit's tree, with some paths as `main` has them. They may be too many for a command line. */
async function treeWith(paths: Set<string>, execution: Execution, caller: Environment): Promise<string> {
  const { project, grading } = execution.request('case run');
  const { baseCommit } = grading.instance;
  const changes = (await git([...DIFF, '-z', baseCommit, 'main'], project, caller)).matchAll(
    /:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g,
  );
  const input = Array.from(changes, ([, mode, blob, path = '']) =>
    paths.has(path) ? `${mode} ${blob}\t${path}\0` : '',
  ).join('');
  mkdirSync(execution.scratch, { recursive: true });
  const index = join(mkdtempSync(join(execution.scratch, 'prediction-')), 'index');
  const options = { cwd: project, env: { ...forGit(caller), GIT_INDEX_FILE: index } };
  await runCommand(['git', 'read-tree', baseCommit], options);
  await runCommand(['git', 'update-index', '-z', '--index-info'], { ...options, input });
  return runCommand(['git', 'write-tree'], options);
}

/** Against the base commit, of the files that changed since the session began at `start`, less Concorde's own. */
export async function changeOf(execution: Execution, start: string, caller: Environment): Promise<string> {
  const { project, grading, concorde } = execution.request('case run');
  const { baseCommit } = grading.instance;
  const changed = entriesOf(await git([...DIFF, '--name-only', '-z', start, 'main'], project, caller));
  const atBase = await treeOf(baseCommit, [], project, caller);
  const isConcordes = concorde === null ? () => false : concordeFiles(project);
  const paths = changed.filter((path) => !isConcordes(path, atBase.has(path)));
  if (paths.length === 0) return '';
  const tree = await treeWith(new Set(paths), execution, caller);
  const diff = (...options: string[]): Promise<Buffer> =>
    gitBytes([...options, ...DIFF, '-p', '--binary', baseCommit, tree], project, caller);
  const patch = await diff();
  if (isUtf8(patch)) return patch.toString();
  // JSON cannot hold such bytes, but it can hold Git's encoding of a binary file.
  const attributes = join(execution.folder, 'binary.gitattributes');
  writeFileSync(attributes, '* -diff\n');
  return (await diff('-c', `core.attributesFile=${attributes}`)).toString();
}
