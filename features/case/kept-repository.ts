// A copy of the project's `.git` from before its session, which may do anything to the original.

import { constants, cpSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { freshFolder, logsOf, makeLogs } from '../../adapters/concorde/logs.js';
import { asOptions, OUR_COMMITS, removeStaleLocks, tryGit } from '../../adapters/git/git.js';
import type { Environment } from '../../domain/common/secrets.js';
import { exists } from '../../system/files/paths.js';
import { type CommandResult, commandFailed } from '../../system/processes/failure.js';

export const MAIN = 'refs/heads/main';

const [START, TIP] = ['refs/concorde-e2e/start', 'refs/concorde-e2e/tip'];
const SETTINGS = asOptions({ ...OUR_COMMITS, 'protocol.file.allow': 'always', 'gc.auto': '0' });
const FETCH = ['fetch', '-q', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--update-shallow'];
const COPY = { recursive: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };

export class KeptRepository {
  readonly #original: string;

  constructor(
    readonly folder: string,
    private readonly project: string,
    private readonly caller: Environment,
  ) {
    this.#original = join(project, '.git');
  }

  /** The folder is named, so Git looks for no other above a project that has lost its own. */
  #try(gitFolder: string, ...args: string[]): Promise<CommandResult> {
    const place = [`--git-dir=${gitFolder}`, `--work-tree=${this.project}`];
    return tryGit([...SETTINGS, ...place, ...args], this.project, this.caller);
  }

  async #git(gitFolder: string, ...args: string[]): Promise<string> {
    const ran = await this.#try(gitFolder, ...args);
    if (ran.status !== 0) throw commandFailed(ran);
    return ran.stdout;
  }

  git(...args: string[]): Promise<string> {
    return this.#git(this.folder, ...args);
  }

  /** Only the first call copies. */
  keep(): void {
    if (exists(this.folder)) return;
    const draft = `${this.folder}.draft`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(dirname(draft), { recursive: true });
    cpSync(this.#original, draft, COPY);
    renameSync(draft, this.folder);
  }

  /** Takes back the session's settings and the locks of a Git that was killed. False if there is no folder to mend. */
  #mendOriginal(): boolean {
    if (!lstatSync(this.#original, { throwIfNoEntry: false })?.isDirectory()) return false;
    removeStaleLocks(this.project);
    rmSync(join(this.#original, 'config'), { recursive: true, force: true });
    cpSync(join(this.folder, 'config'), join(this.#original, 'config'));
    return true;
  }

  /** The commit of one of the project's refs, with its history. Null if that cannot be read. */
  async fetch(ref: string): Promise<string | null> {
    if (!this.#mendOriginal()) return null;
    const ran = await this.#try(this.folder, ...FETCH, this.#original, `+${ref}:${TIP}`);
    return ran.status === 0 ? (await this.#try(this.folder, 'rev-parse', '-q', '--verify', TIP)).stdout || null : null;
  }

  async descends(commit: string, from: string): Promise<boolean> {
    return (await this.#try(this.folder, 'merge-base', '--is-ancestor', from, commit)).status === 0;
  }

  async #checkOut(commit: string): Promise<boolean> {
    rmSync(join(this.#original, 'index'), { recursive: true, force: true });
    const steps = [
      [...FETCH, this.folder, START, TIP],
      ['update-ref', '--no-deref', MAIN, commit],
      // A tag would be taken for the branch.
      ['update-ref', '-d', 'refs/tags/main'],
      ['symbolic-ref', 'HEAD', MAIN],
      ['reset', '-q'],
      ['fsck', '--no-dangling', '--no-reflogs'],
    ];
    for (const args of steps) if ((await this.#try(this.#original, ...args)).status !== 0) return false;
    return true;
  }

  /** Makes a commit the project's `main`, and leaves its files alone. False if the project's repository is past that. */
  async publish(commit: string, start: string): Promise<boolean> {
    await this.git('update-ref', START, start);
    await this.git('update-ref', TIP, commit);
    return this.#mendOriginal() && this.#checkOut(commit);
  }

  /** Puts the copy in the original's place, which is kept among the logs. */
  async replaceOriginal(commit: string, umask: number): Promise<void> {
    makeLogs(this.project, umask);
    if (exists(this.#original)) renameSync(this.#original, freshFolder(logsOf(this.project), 'damaged-git'));
    cpSync(this.folder, this.#original, COPY);
    await this.#git(this.#original, 'update-ref', MAIN, commit);
    await this.#git(this.#original, 'reset', '-q');
  }
}
