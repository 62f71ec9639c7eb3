// Puts a patch, and the case's own tests, into the grading worktree.

import { lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesOf, git, IN_OUR_WORKTREE, tryGit } from '../../adapters/git/git.js';
import { type Instance, invalidCase } from '../../domain/case/instance.js';
import { oldPathsOf } from '../../domain/case/patch.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { decodeText } from '../../system/files/text.js';
import { tryCommand } from '../../system/processes/command.js';
import { type CommandResult, commandFailed } from '../../system/processes/failure.js';
import { treeIn } from './worktree.js';

/** Git wants a last line end, which tools that store patches often drop. */
function savePatch(file: string, patch: Buffer): string {
  writeFileSync(file, patch.at(-1) === 0x0a ? patch : Buffer.concat([patch, Buffer.from('\n')]));
  return file;
}

/** No setting of the user's may have Git mend or refuse a patch's white space. */
const tryApply = (args: string[], tree: string, caller: Environment): Promise<CommandResult> =>
  tryGit([...IN_OUR_WORKTREE, 'apply', '--whitespace=nowarn', '--no-ignore-whitespace', ...args], tree, caller);

const doesNotApply = (ran: CommandResult, what: string): E2eError =>
  commandFailed(ran, `${what} does not apply (${ran.stderr.trim().split('\n', 3).join('; ').slice(0, 500)})`);

async function gitApply(args: string[], what: string, tree: string, caller: Environment): Promise<string> {
  const ran = await tryApply(args, tree, caller);
  if (ran.status === 0) return ran.stdout;
  throw doesNotApply(ran, what);
}

/** Unlike Git, `patch` would change the file that says which repository the worktree belongs to. */
async function tryFuzzily(file: string, what: string, tree: string, caller: Environment): Promise<CommandResult> {
  const link = join(tree, '.git');
  const before = readFileSync(link, 'utf8');
  const options = ['--batch', '--forward', '--fuzz=5', '-p1', '--no-backup-if-mismatch', '--reject-file=-'];
  const ran = await tryCommand(['patch', ...options, '-i', file], { cwd: tree, env: { PATH: caller.PATH ?? '' } });
  if (lstatSync(link, { throwIfNoEntry: false })?.isFile() && readFileSync(link, 'utf8') === before) return ran;
  throw new E2eError('command_failed', `${what} does not apply: it changes .git, which is no file of the project.`);
}

/** Makes the attempts of SWE-bench's harness, in its order. Returns the one that worked, unless that is the first. */
export async function applyPatch(
  scratch: string,
  patch: Buffer,
  what: string,
  caller: Environment,
): Promise<string | null> {
  if (decodeText(patch).trim() === '') return null;
  const [file, tree] = [savePatch(join(scratch, 'change.patch'), patch), treeIn(scratch)];
  const plain = await tryApply([file], tree, caller);
  if (plain.status === 0) return null;
  for (const option of ['--3way', '--reject']) {
    if ((await tryApply([option, file], tree, caller)).status === 0) return `git apply ${option}`;
    await git([...IN_OUR_WORKTREE, 'reset', '-q', '--hard'], tree, caller);
    await git(['clean', '-qfdx'], tree, caller);
  }
  if ((await tryFuzzily(file, what, tree, caller)).status === 0) return 'patch --fuzz=5';
  // `patch` also fails when it passes over a hunk that the code has already.
  if ((await tryApply(['--check', '--reverse', file], tree, caller)).status === 0)
    return 'patch --fuzz=5, less the hunks that were there already';
  throw doesNotApply(plain, what);
}

/** Removes a path, or what stands in its way. A link is never followed, so nothing outside the tree is touched. */
function clear(tree: string, path: string): void {
  const folders: string[] = [];
  for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) folders.unshift(folder);
  const obstacle = folders.find((folder) => !lstatSync(join(tree, folder), { throwIfNoEntry: false })?.isDirectory());
  rmSync(join(tree, obstacle ?? path), { recursive: true, force: true });
}

/** Makes paths as they are at the base commit. One that it lacks is removed. */
export async function putBack(
  tree: string,
  paths: string[],
  { baseCommit }: Instance,
  atBase: Set<string>,
  caller: Environment,
): Promise<void> {
  const kept = paths.filter((path) => atBase.has(path));
  for (const path of paths) clear(tree, path);
  if (kept.length > 0)
    await git([...IN_OUR_WORKTREE, '--literal-pathspecs', 'checkout', '-q', baseCommit, '--', ...kept], tree, caller);
}

const isOutside = (path: string): boolean =>
  path.split('/').some((name) => ['', '.', '..', '.git'].includes(name.toLowerCase()));

/** A listed doctest lies in the code itself, whose file is named otherwise. */
const TEST_FILE = /^((?:[^:]*\/)?(?:test_[^/:]*|[^/:]*_test)\.py)::/;

/** Puts the test patch's files and the listed ones back as they are at the base commit, and applies it. Returns its paths. `atBase` has the base commit's files. */
export async function applyTestPatch(
  scratch: string,
  instance: Instance,
  atBase: Set<string>,
  caller: Environment,
): Promise<string[]> {
  const { testPatch, id, failToPass, passToPass } = instance;
  const tree = treeIn(scratch);
  const file = savePatch(join(scratch, 'test.patch'), Buffer.from(testPatch));
  const what = "the case's test_patch";
  const counted = entriesOf(await gitApply(['--numstat', '-z', file], what, tree, caller));
  const paths = [...new Set([...counted.map((entry) => entry.replace(/^\S+\t\S+\t/, '')), ...oldPathsOf(testPatch)])];
  const outside = paths.find(isOutside);
  if (outside !== undefined) throw invalidCase(id, `its test_patch names ${outside}, which is no file of the project`);

  // The test patch may add only data, and a change must have no say in a listed test all the same.
  const listed = [...failToPass, ...passToPass].flatMap((test) => TEST_FILE.exec(test)?.[1] ?? []);
  await putBack(tree, [...new Set([...paths, ...listed.filter((path) => atBase.has(path))])], instance, atBase, caller);
  await gitApply([file], what, tree, caller);
  return paths;
}
