// The throwaway worktrees of a grade. Each is written down before it is made, so that whoever comes last can remove it.
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { git, IN_OUR_WORKTREE, tryGit } from '../../adapters/git/git.js';
import { worktreesOf } from '../../adapters/git/listings.js';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import { E2eError, type ErrorBody } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Execution } from '../../engine/executions/execution.js';
import { waitForLock } from '../../system/files/flock.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { exists, isDirectory, realPath } from '../../system/files/paths.js';
import { tryCommand } from '../../system/processes/command.js';

const LIST = 'worktrees.json';

const scratchesOf = (execution: Execution): string[] => readRecord(execution.file(LIST), z.array(z.string())) ?? [];

export const treeIn = (scratch: string): string => join(scratch, 'tree');

/** Git fails when it lists a repository's worktrees while another is half made or half removed. */
async function alone<T>(execution: Execution, change: (project: string) => Promise<T>): Promise<T> {
  const { project } = execution.request('grade');
  const locks = join(execution.home, 'locks');
  mkdirSync(locks, { recursive: true });
  const release = await waitForLock(join(locks, createHash('sha256').update(primaryRoot(project)).digest('hex')));
  return change(project).finally(release);
}

/** Returns the scratch folder that holds it. */
export async function addWorktree(execution: Execution, ref: string, caller: Environment): Promise<string> {
  const scratch = join(realPath(caller.TMPDIR || '/tmp'), `concorde-grade-${randomBytes(6).toString('hex')}`);
  writeRecord(execution.file(LIST), [...scratchesOf(execution), scratch]);
  mkdirSync(scratch, { mode: 0o700 });
  await alone(execution, (project) =>
    git([...IN_OUR_WORKTREE, 'worktree', 'add', '-q', '--detach', treeIn(scratch), ref], project, caller),
  );
  return scratch;
}

/** What is left of it. `git worktree prune` is not used, since it would drop the project's other stale entries too. */
async function removeWorktree(execution: Execution, scratch: string, caller: Environment): Promise<string[]> {
  const tree = treeIn(scratch);
  const remove = (): Promise<void> => rm(scratch, { recursive: true, force: true });
  // A test may leave a folder that its owner cannot enter or write to.
  const unlock = (): Promise<unknown> => tryCommand(['chmod', '-R', 'u+rwX', scratch], { cwd: '/', env: caller });
  await remove()
    .catch(() => unlock().then(remove))
    .catch(() => {});
  const registered = await alone(execution, async (project) => {
    if (!isDirectory(project)) return [];
    // Twice forced, since one whose making was cut short is locked.
    await tryGit(['worktree', 'remove', '--force', '--force', tree], project, caller);
    return (await worktreesOf(project, caller)).includes(tree) ? [`the registration of ${tree} in ${project}`] : [];
  }).catch((error: Error) => [`perhaps its registration (${error.message})`]);
  return [...registered, ...(exists(scratch) ? [`the folder ${scratch}`] : [])];
}

export async function removeWorktrees(execution: Execution, caller: Environment, earlier?: ErrorBody): Promise<void> {
  const scratches = scratchesOf(execution);
  for (const scratch of scratches) {
    const left = await removeWorktree(execution, scratch, caller);
    if (left.length === 0) continue;
    const { detail: before, ...cause } = earlier ?? {};
    const detail = `The grading worktree could not be removed. Remove what is left by hand: ${left.join('; ')}.${before ? ` Before that: ${before}` : ''}`;
    throw new E2eError('cleanup_failed', detail, { worktree: treeIn(scratch), left, ...(earlier && { cause }) });
  }
  if (scratches.length > 0) writeRecord(execution.file(LIST), [], { flush: false });
}
