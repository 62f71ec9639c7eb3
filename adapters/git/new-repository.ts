// Every repository that we make has settings of its own, which outrank the user's. So they hold for Concorde's and a
// session's Git too, in all its worktrees.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../domain/common/secrets.js';

/** With these, files are checked out and committed as the project alone says. */
export const PLAIN_FILES = {
  'core.autocrlf': 'false',
  'core.eol': 'lf',
  'core.safecrlf': 'false',
  'core.attributesFile': '/dev/null',
  'core.symlinks': 'true',
  'core.fsmonitor': 'false',
  'submodule.recurse': 'false',
};

/** Git's own defaults. */
const SETTINGS = {
  ...PLAIN_FILES,
  'core.excludesFile': '/dev/null',
  'commit.gpgSign': 'false',
  'tag.gpgSign': 'false',
  'tag.forceSignAnnotated': 'false',
  'merge.verifySignatures': 'false',
  'merge.ff': 'true',
  'log.showSignature': 'false',
  'status.showUntrackedFiles': 'normal',
  'color.ui': 'auto',
  'fetch.fsckObjects': 'false',
  'clone.rejectShallow': 'false',
  'clone.defaultRemoteName': 'origin',
};

/** Claude Code counts on the user's ignore file for this one, and a project with an untracked file cannot be merged into. */
const EXCLUDED = '**/.claude/settings.local.json\n';

export const makesRepository = (args: readonly string[]): boolean => args[0] === 'init' || args[0] === 'clone';

/** Fills an empty folder with a template, and returns the variables with which `git init` and `git clone` use it. */
export function newRepositoryEnvironment(template: string, repository = '.'): Environment {
  for (const folder of ['hooks', 'info']) mkdirSync(join(template, folder), { recursive: true });
  // From a linked worktree, only an absolute path leads to them.
  const hooks = JSON.stringify(join(repository, '.git/hooks'));
  const sections = Object.entries({ ...SETTINGS, 'core.hooksPath': hooks }).map(
    ([name, value]) => `[${name.replace('.', ']\n\t')} = ${value}\n`,
  );
  writeFileSync(join(template, 'config'), sections.join(''));
  writeFileSync(join(template, 'info/exclude'), EXCLUDED);
  return { GIT_TEMPLATE_DIR: template, GIT_DEFAULT_HASH: 'sha1', GIT_DEFAULT_REF_FORMAT: 'files' };
}

/** The option of `git init` for a repository that is to fetch this revision. */
export const objectFormatFor = (revision: string): string =>
  `--object-format=${/^[0-9a-f]{64}$/.test(revision) ? 'sha256' : 'sha1'}`;
