// The commit that a recording's project was prepared from.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git, tryGit } from '../../adapters/git/git.js';
import { objectFormatFor } from '../../adapters/git/new-repository.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { RecordedSource } from '../../domain/recording/recording.js';
import { isDirectory, isFile } from '../../system/files/paths.js';
import { errorLineOf } from '../../system/processes/failure.js';

const LIMIT = { timeoutSeconds: 3000 };

/** Beside a saved recording, for a commit that GitHub does not have. */
export const packOf = (recording: string, commit: string): string => join(dirname(recording), `${commit}.pack`);

async function fetchCommit(
  folder: string,
  source: RecordedSource & { commit: string },
  recording: string,
  caller: Environment,
): Promise<void> {
  const { commit, repository, copies, isShallow } = source;
  const pack = packOf(recording, commit);
  const failures = [];
  if (isFile(pack)) {
    copyFileSync(pack, join(folder, 'objects/pack/pack-saved.pack'));
    if (isShallow) writeFileSync(join(folder, 'shallow'), `${commit}\n`);
    const indexed = await tryGit(['index-pack', 'objects/pack/pack-saved.pack'], folder, caller, LIMIT);
    if (indexed.status === 0) return;
    failures.push(`${pack}: ${errorLineOf(indexed)}`);
  }
  for (const url of [...copies.filter(isDirectory), ...(repository ? [`https://github.com/${repository}.git`] : [])]) {
    const fetched = await tryGit(
      ['fetch', '-q', '--update-shallow', ...(isShallow ? ['--depth', '1'] : []), '--', url, commit],
      folder,
      caller,
      LIMIT,
    );
    if (fetched.status === 0) return;
    failures.push(`${url}: ${errorLineOf(fetched)}`);
  }
  const why = failures.join('; ') || `${pack} is not there, and neither is ${copies[0]}`;
  throw new E2eError('invalid_recording', `The commit ${commit} of the recording's project cannot be had: ${why}.`, {
    file: recording,
  });
}

/** Makes a folder a bare repository with the commit as `main`. It is the new project's origin, so no push gets further. */
export async function stageSource(
  folder: string,
  source: RecordedSource,
  recording: string,
  caller: Environment,
): Promise<string> {
  const { commit } = source;
  await git(['init', '-q', '--bare', '-b', 'main', objectFormatFor(commit ?? '')], folder, caller);
  if (commit === null) return folder;
  mkdirSync(join(folder, 'objects/pack'), { recursive: true });
  await fetchCommit(folder, { ...source, commit }, recording, caller);
  await git(['update-ref', 'refs/heads/main', commit], folder, caller);
  await git(['config', 'receive.hideRefs', 'refs'], folder, caller);
  return folder;
}
