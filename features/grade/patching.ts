// Puts a patch, and the case's own tests, into the grading worktree.

import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesOf, git, IN_OUR_WORKTREE, tryGit } from '../../adapters/git/git.js';
import { treeOf } from '../../adapters/git/listings.js';
import { type Instance, invalidCase } from '../../domain/case/instance.js';
import { oldPathsOf } from '../../domain/case/patch.js';
import type { Environment } from '../../domain/common/secrets.js';
import { decodeText } from '../../system/files/text.js';
import { commandFailed } from '../../system/processes/failure.js';
import { treeIn } from './worktree.js';

/** Git wants a last line end, which tools that store patches often drop. */
function savePatch(file: string, patch: Buffer): string {
  writeFileSync(file, patch.at(-1) === 0x0a ? patch : Buffer.concat([patch, Buffer.from('\n')]));
  return file;
}

/** No setting of the user's may have Git mend or refuse a patch's white space. */
async function gitApply(args: string[], what: string, tree: string, caller: Environment): Promise<string> {
  const ran = await tryGit(
    [...IN_OUR_WORKTREE, 'apply', '--whitespace=nowarn', '--no-ignore-whitespace', ...args],
    tree,
    caller,
  );
  if (ran.status === 0) return ran.stdout;
  throw commandFailed(ran, `${what} does not apply (${ran.stderr.trim().split('\n', 3).join('; ').slice(0, 500)})`);
}

export async function applyPatch(scratch: string, patch: Buffer, what: string, caller: Environment): Promise<void> {
  if (decodeText(patch).trim() === '') return;
  await gitApply([savePatch(join(scratch, 'change.patch'), patch)], what, treeIn(scratch), caller);
}

/** Removes a path, or what stands in its way. A link is never followed, so nothing outside the tree is touched. */
function clear(tree: string, path: string): void {
  const folders: string[] = [];
  for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) folders.unshift(folder);
  const obstacle = folders.find((folder) => !lstatSync(join(tree, folder), { throwIfNoEntry: false })?.isDirectory());
  rmSync(join(tree, obstacle ?? path), { recursive: true, force: true });
}

const isOutside = (path: string): boolean =>
  path.split('/').some((name) => ['', '.', '..', '.git'].includes(name.toLowerCase()));

/** A listed doctest lies in the code itself, whose file is named otherwise. */
const TEST_FILE = /^((?:[^:]*\/)?(?:test_[^/:]*|[^/:]*_test)\.py)::/;

/** Puts the test patch's files and the listed ones back as they are at the base commit, and applies it. Returns its paths. */
export async function applyTestPatch(scratch: string, instance: Instance, caller: Environment): Promise<string[]> {
  const { testPatch, baseCommit, id, failToPass, passToPass } = instance;
  const tree = treeIn(scratch);
  const file = savePatch(join(scratch, 'test.patch'), Buffer.from(testPatch));
  const what = "the case's test_patch";
  const counted = entriesOf(await gitApply(['--numstat', '-z', file], what, tree, caller));
  const paths = [...new Set([...counted.map((entry) => entry.replace(/^\S+\t\S+\t/, '')), ...oldPathsOf(testPatch)])];
  const outside = paths.find(isOutside);
  if (outside !== undefined) throw invalidCase(id, `its test_patch names ${outside}, which is no file of the project`);

  // The test patch may add only data, and a change must have no say in a listed test all the same.
  const listed = [...failToPass, ...passToPass].flatMap((test) => TEST_FILE.exec(test)?.[1] ?? []);
  const wanted = [...new Set([...paths, ...listed.filter((path) => !isOutside(path))])];
  const atBase = await treeOf(baseCommit, wanted, tree, caller);
  const kept = wanted.filter((path) => atBase.has(path));
  for (const path of [...paths, ...kept]) clear(tree, path);
  if (kept.length > 0)
    await git([...IN_OUR_WORKTREE, '--literal-pathspecs', 'checkout', '-q', baseCommit, '--', ...kept], tree, caller);
  await gitApply([file], what, tree, caller);
  return paths;
}
