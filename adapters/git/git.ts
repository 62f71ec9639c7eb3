import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { exists, isDirectory } from '../../system/files/paths.js';
import { withTemporaryFolder } from '../../system/files/temporary-folder.js';
import { type CommandOptions, commandBytes, tryCommand } from '../../system/processes/command.js';
import { type CommandResult, commandFailed } from '../../system/processes/failure.js';
import { makesRepository, newRepositoryEnvironment, PLAIN_FILES } from './new-repository.js';

/** Git asks nobody anything, and works on the repository that it is started in, also when we are called from a hook. */
export const GIT_ENVIRONMENT = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  GIT_DIR: null,
  GIT_WORK_TREE: null,
  GIT_INDEX_FILE: null,
};

type GitOptions = Pick<CommandOptions, 'input' | 'timeoutSeconds'>;

/** The caller's environment for a program that runs Git. */
export const forGit = (caller: Environment): Environment =>
  Object.fromEntries(
    Object.entries({ ...caller, ...GIT_ENVIRONMENT }).filter(([, value]) => value !== null),
  ) as Environment;

const isBare = (folder: string): boolean =>
  basename(folder) !== '.git' &&
  !exists(join(folder, '.git')) &&
  ['HEAD', 'objects', 'refs'].every((name) => exists(join(folder, name)));

/** As an error quotes it: without the settings that only shield it from the user's. */
const withoutSettings = (args: string[]): string[] => (args[0] === '-c' ? withoutSettings(args.slice(2)) : args);

export function tryGit(args: string[], cwd: string, caller: Environment, options?: GitOptions): Promise<CommandResult> {
  const run = async (more: Environment): Promise<CommandResult> => ({
    ...(await tryCommand(['git', ...args], { cwd, env: { ...forGit(caller), ...more }, ...options })),
    argv: ['git', ...withoutSettings(args)],
  });
  if (makesRepository(args)) return withTemporaryFolder((template) => run(newRepositoryEnvironment(template)));
  // Under safe.bareRepository, Git uses a bare repository only when it is named.
  return run(isBare(cwd) ? { GIT_DIR: cwd } : {});
}

export async function git(args: string[], cwd: string, caller: Environment, options?: GitOptions): Promise<string> {
  const ran = await tryGit(args, cwd, caller, options);
  if (ran.status !== 0) throw commandFailed(ran);
  return ran.stdout;
}

/** For a file's content or a patch, which need not be text. */
export const gitBytes = (args: string[], cwd: string, caller: Environment): Promise<Buffer> =>
  commandBytes(['git', ...args], { cwd, env: { ...forGit(caller), ...(isBare(cwd) && { GIT_DIR: cwd }) } });

/** What Git answers, or null if it refuses. One that was killed has not answered. */
export async function askGit(args: string[], cwd: string, caller: Environment): Promise<string | null> {
  const ran = await tryGit(args, cwd, caller);
  if (ran.status < 0) throw commandFailed(ran);
  return ran.status === 0 ? ran.stdout : null;
}

/** The entries of a listing. */
export const entriesOf = (output: string, separator = '\0'): string[] => output.split(separator).filter(Boolean);

/** By default outside any repository, as a new one has no settings of its own. */
export async function hasIdentity(caller: Environment, cwd = '/'): Promise<boolean> {
  const roles = ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((role) => askGit(['var', role], cwd, caller));
  return !(await Promise.all(roles)).includes(null);
}

export const OUR_IDENTITY = { 'user.name': 'e2e', 'user.email': 'e2e@example.com' };

/** For commits that are ours, which the machine's identity, signing and hooks have no say in. */
export const OUR_COMMITS = { ...OUR_IDENTITY, 'commit.gpgsign': 'false', 'core.hooksPath': '/dev/null' };

export const asOptions = (settings: Record<string, string>): string[] =>
  Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);

/** For a worktree of ours in a repository that may be the user's, whose settings we leave as they are. */
export const IN_OUR_WORKTREE = asOptions({ ...PLAIN_FILES, 'core.hooksPath': '/dev/null' });

/** Makes a folder a repository with one commit, on `main`. */
export async function commitAll(folder: string, caller: Environment): Promise<void> {
  await git(['init', '-q', '-b', 'main'], folder, caller);
  for (const args of [
    ['add', '-A'],
    ['commit', '-q', '--allow-empty', '-m', 'First version'],
  ])
    await git([...asOptions(OUR_COMMITS), ...args], folder, caller);
}

export async function configure(settings: Record<string, string>, cwd: string, caller: Environment): Promise<void> {
  for (const setting of Object.entries(settings)) await git(['config', '--local', ...setting], cwd, caller);
}

/** Leaves no word of where the repository was fetched from. */
export async function removeRemotes(repository: string, caller: Environment): Promise<void> {
  for (const name of entriesOf(await git(['remote'], repository, caller), '\n'))
    await git(['remote', 'remove', name], repository, caller);
  rmSync(join(repository, '.git/FETCH_HEAD'), { force: true });
}

export async function requireIdentity(caller: Environment, cwd?: string): Promise<void> {
  if (await hasIdentity(caller, cwd)) return;
  const advice = 'Set one with `git config --global user.name <name>` and `git config --global user.email <address>`.';
  throw new E2eError('git_identity_missing', `Git has no identity, so neither we nor Concorde can commit. ${advice}`);
}

/** Only for a repository in which no Git runs any more: a killed one leaves locks that stop the next. */
export function removeStaleLocks(repository: string): void {
  const folder = join(repository, '.git');
  if (!isDirectory(folder)) return;
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (name.endsWith('.lock')) rmSync(join(folder, name), { recursive: true, force: true });
  }
}
