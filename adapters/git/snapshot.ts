// A commit of a working tree, made without writing to its repository.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../domain/common/secrets.js';
import { runCommand } from '../../system/processes/command.js';
import { asOptions, forGit, git, OUR_COMMITS } from './git.js';
import { objectFormatFor } from './new-repository.js';

export interface Snapshot {
  commit: string;
  /** A bare repository that has it, and borrows the history before it from the checkout. */
  repository: string;
}

async function commitInto(draft: string, checkout: string, head: string, caller: Environment): Promise<string> {
  const pathOf = (name: string): Promise<string> =>
    git(['rev-parse', '--path-format=absolute', '--git-path', name], checkout, caller);
  await git(['init', '-q', '--bare', objectFormatFor(head)], draft, caller);
  writeFileSync(join(draft, 'objects/info/alternates'), `${await pathOf('objects')}\n`);
  // Git compares the files' times with the index's own.
  cpSync(await pathOf('index'), join(draft, 'index'), { preserveTimestamps: true });
  const date = await git(['log', '-1', '--no-show-signature', '--format=%cI', head], checkout, caller);
  const env = {
    ...forGit(caller),
    ...{ GIT_INDEX_FILE: join(draft, 'index'), GIT_OBJECT_DIRECTORY: join(draft, 'objects') },
    ...{ GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
  };
  const settings = asOptions({ ...OUR_COMMITS, 'core.splitIndex': 'false', 'core.fsmonitor': 'false' });
  const run = (...args: string[]): Promise<string> => runCommand(['git', ...settings, ...args], { cwd: checkout, env });
  await run('add', '-A');
  const tree = await run('write-tree');
  const isClean = tree === (await run('rev-parse', `${head}^{tree}`));
  return isClean ? head : run('commit-tree', '-p', head, '-m', 'Update', tree);
}

/** It has every file that Git does not ignore. The same files give the same commit, and with no change that is `head`. */
export async function takeSnapshot(
  checkout: string,
  head: string,
  folder: string,
  caller: Environment,
): Promise<Snapshot> {
  mkdirSync(folder, { recursive: true });
  const draft = mkdtempSync(join(folder, 'snapshot-draft-'));
  try {
    const commit = await commitInto(draft, checkout, head, caller);
    await git(['update-ref', 'refs/heads/snapshot', commit], draft, caller);
    const repository = join(
      folder,
      `snapshot-${commit}-${createHash('sha256').update(checkout).digest('hex').slice(0, 8)}.git`,
    );
    if (existsSync(repository)) utimesSync(repository, new Date(), new Date());
    else renameSync(draft, repository);
    return { commit, repository };
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
