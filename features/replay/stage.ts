// The chores before a replay: its recording, its project's commit and its Concorde, and the project's state.
import { chmodSync, copyFileSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { concordeFailed, recordedWorktree, taskWorktree } from '../../adapters/concorde/project.js';
import { openTaskCommand } from '../../adapters/concorde/setup.js';
import { askGit, asOptions, configure, forGit, git, OUR_COMMITS, removeStaleLocks } from '../../adapters/git/git.js';
import { objectFormatFor } from '../../adapters/git/new-repository.js';
import { takeSnapshot } from '../../adapters/git/snapshot.js';
import type { Answer } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { type Places, withPaths } from '../../domain/recording/places.js';
import type { ChangedFile, RecordedProject } from '../../domain/recording/recording.js';
import type { Execution } from '../../engine/executions/execution.js';
import { waitForLock } from '../../system/files/flock.js';
import { writeRecord } from '../../system/files/json.js';
import { exists, isInside, realPath } from '../../system/files/paths.js';
import { tryCommand } from '../../system/processes/command.js';
import { buildsFolder } from '../campaign/builds.js';
import { DONE, once } from '../campaign/once.js';
import { claimDirectory, projectExists } from '../prepare/directory.js';
import { headerOf } from '../recording/file.js';
import { SOURCE_FILE } from '../recording/record.js';
import { stageSource } from '../recording/source.js';
import { buildIfStale } from '../run/reinstall.js';
import { placesOfReplay } from './environment.js';
import { layoutOf, playedFile, sourceFolder } from './layout.js';
import { openPlayable } from './request.js';

/** In the replay of a scenario: the checkout's files as a commit. */
export const SNAPSHOT_FILE = 'snapshot.json';

export async function stageReplay(replay: Execution, caller: Environment): Promise<Answer> {
  const { file, digest, checkout, python } = replay.request('replay');
  if (!exists(playedFile(replay))) {
    if ((await openPlayable(file, python, caller)).digest !== digest)
      throw new E2eError('invalid_recording', `${file} has been replaced since the replay was asked for.`, { file });
    copyFileSync(file, replay.file('played.draft'));
    renameSync(replay.file('played.draft'), playedFile(replay));
  }
  const header = await headerOf(playedFile(replay));
  const { source, scenario, concorde } = header.project;
  const { own } = layoutOf(replay, header);
  if (!claimDirectory(replay, own, !exists(own), own)) throw projectExists(own);
  await once(sourceFolder(replay), (draft) => stageSource(draft, source, file, caller));
  writeRecord(replay.file(SOURCE_FILE), {
    ...source,
    copies: [...new Set([sourceFolder(replay), ...source.copies.slice(-2)])],
  });
  if (checkout === null || concorde === null) return DONE;
  const builds = buildsFolder(replay.home);
  mkdirSync(builds, { recursive: true });
  const release = await waitForLock(join(builds, 'checkout.lock'));
  try {
    if (scenario === null) await buildIfStale(checkout, caller);
    else
      writeRecord(
        replay.file(SNAPSHOT_FILE),
        await takeSnapshot(checkout, await git(['rev-parse', 'HEAD'], checkout, caller), builds, caller),
      );
  } finally {
    release();
  }
  return DONE;
}

function restoreFile(worktree: string, { path, content, form, isExecutable }: ChangedFile, places: Places): void {
  const file = join(worktree, path);
  if (!isInside(realPath(dirname(file)), worktree))
    throw new E2eError('replay_unsafe', `The recorded file ${path} would lie outside of the project.`);
  rmSync(file, { force: true, recursive: true });
  if (content === null) return;
  mkdirSync(dirname(file), { recursive: true });
  if (form === 'link') symlinkSync(withPaths(content, places), file);
  else writeFileSync(file, form === 'text' ? withPaths(content, places) : Buffer.from(content, form));
  if (isExecutable) chmodSync(file, 0o755);
}

async function restoreFiles(
  worktree: string,
  files: ChangedFile[],
  places: Places,
  caller: Environment,
): Promise<void> {
  const committed = files.filter(({ isCommitted }) => isCommitted);
  for (const file of committed) restoreFile(worktree, file, places);
  if (committed.length > 0) {
    const input = committed.map(({ path }) => `${path}\0`).join('');
    await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], worktree, caller, { input });
    if ((await askGit(['diff', '--cached', '--quiet'], worktree, caller)) === null)
      await git([...asOptions(OUR_COMMITS), 'commit', '-q', '-m', 'The work before the recording'], worktree, caller);
  }
  for (const file of files.filter(({ isCommitted }) => !isCommitted)) restoreFile(worktree, file, places);
}

async function clonePlain(
  project: string,
  url: string,
  { source, branch, upstream }: RecordedProject,
  caller: Environment,
): Promise<void> {
  const run = (...args: string[]): Promise<string> => git(args, project, caller, { timeoutSeconds: 3000 });
  rmSync(project, { recursive: true, force: true });
  mkdirSync(project, { recursive: true });
  await run('init', '-q', `--initial-branch=${branch ?? 'main'}`, objectFormatFor(source.commit ?? ''));
  if (source.commit === null) return;
  await run('remote', 'add', 'origin', url);
  await run('fetch', '-q', '--update-shallow', url, 'main');
  await run('checkout', '-q', ...(branch === null ? ['--detach'] : ['-B', branch]), source.commit);
  const tracked = upstream?.startsWith('origin/') && upstream.slice('origin/'.length);
  if (!tracked || branch === null) return;
  await run('update-ref', `refs/remotes/${upstream}`, source.commit);
  await configure(
    { [`branch.${branch}.remote`]: 'origin', [`branch.${branch}.merge`]: `refs/heads/${tracked}` },
    project,
    caller,
  );
}

/** Each step is safe to repeat. */
export async function restoreProject(replay: Execution, caller: Environment): Promise<Answer> {
  const header = await headerOf(playedFile(replay));
  const [{ project }, { concorde, files, tasks }, places] = [
    layoutOf(replay, header),
    header.project,
    placesOfReplay(replay, header),
  ];
  const filesOf = (task: string | null): ChangedFile[] => files.filter((file) => file.task === task);
  if (concorde === null) await clonePlain(project, sourceFolder(replay), header.project, caller);
  removeStaleLocks(project);
  await restoreFiles(
    project,
    filesOf(null).filter(({ isCommitted }) => isCommitted),
    places,
    caller,
  );
  for (const { id, goal, modules } of tasks) {
    if (recordedWorktree(project, id) === null) {
      const ran = await tryCommand(openTaskCommand(project, id, goal, modules), { cwd: project, env: forGit(caller) });
      if (ran.status !== 0) throw E2eError.relay({ ...concordeFailed(ran).body, step: 'task-open' });
    }
    await restoreFiles(taskWorktree(project, id), filesOf(id), places, caller);
  }
  // Last, since Concorde may open a task only in a clean project.
  await restoreFiles(
    project,
    filesOf(null).filter(({ isCommitted }) => !isCommitted),
    places,
    caller,
  );
  return DONE;
}
