import { join } from 'node:path';
import type { Environment } from '../../domain/common/secrets.js';
import { withTemporaryFolder } from '../../system/files/temporary-folder.js';
import { runCommand } from '../../system/processes/command.js';
import { git, IN_OUR_WORKTREE } from '../git/git.js';
import { treeOf } from '../git/listings.js';
import type { Concorde } from './ask.js';
import { INSTALLER_LOCKS } from './prerequisites.js';
import { WORKERS } from './workers.js';

/** All that our questions read. */
const PATHS = ['concorde.json', 'src', 'prompts', WORKERS, ...INSTALLER_LOCKS];

/** Gives `use` Concorde as one commit of a checkout has it, unbuilt, and leaves the checkout as it is. */
export function atCommit<T>(
  checkout: string,
  commit: string,
  caller: Environment,
  use: (concorde: Required<Concorde>) => Promise<T>,
): Promise<T> {
  return withTemporaryFolder(async (root) => {
    const files = [...(await treeOf(commit, PATHS, checkout, caller)).keys()];
    const present = PATHS.filter((path) => files.some((file) => `${file}/`.startsWith(`${path}/`)));
    if (present.length > 0) {
      const archive = join(root, 'files.tar');
      await git([...IN_OUR_WORKTREE, 'archive', '--format=tar', '-o', archive, commit, ...present], checkout, caller);
      await runCommand(['tar', '-xf', archive], { cwd: root, env: caller });
    }
    return use({ root, name: `Concorde at ${commit.slice(0, 12)}` });
  });
}
