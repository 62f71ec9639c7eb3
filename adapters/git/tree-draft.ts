// Builds trees in an index of its own. A path here has one character for each byte, since a file's name need not be text.
import { cpSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../domain/common/secrets.js';
import { type CommandOptions, commandBytes, tryCommand } from '../../system/processes/command.js';
import { commandFailed } from '../../system/processes/failure.js';
import { asOptions, entriesOf, forGit, OUR_COMMITS } from './git.js';
import type { TreeEntry } from './listings.js';

export const GITLINK_MODE = '160000';

/** A removal has the mode 000000. */
export interface TreeChange extends TreeEntry {
  path: string;
  isNew: boolean;
  old: TreeEntry;
}

export const bytesOf = (path: string): Buffer => Buffer.from(path, 'latin1');

export const readableName = (path: string): string => bytesOf(path).toString();

const SECONDS = 400;

export class TreeDraft {
  readonly #index: string;
  readonly #options: CommandOptions;

  constructor(
    private readonly gitFolder: string,
    worktree: string,
    scratch: string,
    caller: Environment,
    private readonly settings: Record<string, string> = {},
  ) {
    mkdirSync(scratch, { recursive: true });
    this.#index = join(mkdtempSync(join(scratch, 'tree-')), 'index');
    const env = { ...forGit(caller), GIT_DIR: gitFolder, GIT_WORK_TREE: worktree, GIT_INDEX_FILE: this.#index };
    this.#options = { cwd: worktree, env, timeoutSeconds: SECONDS };
  }

  #argv(args: string[]): ['git', ...string[]] {
    return ['git', ...asOptions({ ...OUR_COMMITS, 'core.splitIndex': 'false', ...this.settings }), ...args];
  }

  async #run(args: string[], entries: string[] = []): Promise<string> {
    const input = bytesOf(entries.map((entry) => `${entry}\0`).join(''));
    return (await commandBytes(this.#argv(args), { ...this.#options, input })).toString('latin1');
  }

  /** The size of each file of a tree, by path. */
  async sizes(tree: string): Promise<Map<string, number>> {
    const listed = (await this.#run(['ls-tree', '-r', '-l', '-z', tree])).matchAll(/(\S+)\t([^\0]+)\0/g);
    return new Map(Array.from(listed, ([, size, path = '']) => [path, Number(size) || 0]));
  }

  async changes(from: string, to: string): Promise<TreeChange[]> {
    const raw = await this.#run(['diff-tree', '-r', '--no-renames', '--ignore-submodules=none', '-z', from, to]);
    return Array.from(
      raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/g),
      ([, oldMode = '', mode = '', oldBlob = '', blob = '', status, path = '']) => ({
        ...{ path, mode, blob, isNew: status === 'A' },
        old: { mode: oldMode, blob: oldBlob },
      }),
    );
  }

  async treeWith(tree: string, changes: TreeChange[]): Promise<string> {
    await this.#run(['read-tree', tree]);
    const entries = changes.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}`);
    await this.#run(['update-index', '-z', '--index-info'], entries);
    return this.write();
  }

  /** Begins from a commit. The repository's own index tells which files have not been touched since it was written. */
  async reset(commit: string): Promise<void> {
    cpSync(join(this.gitFolder, 'index'), this.#index, { preserveTimestamps: true });
    await this.#run(['read-tree', '--reset', commit]);
  }

  /** The files of the worktree that differ from the draft, and are not ignored. Another repository ends in a slash. */
  async differing(): Promise<string[]> {
    const args = ['ls-files', '-z', '--others', '--modified', '--exclude-standard', '--deduplicate'];
    return entriesOf(await this.#run(args));
  }

  /** Takes in all of the worktree that Git can. */
  async addAll(except: string[]): Promise<void> {
    const input = bytesOf(['.', ...except.map((path) => `:(exclude,literal)${path}`)].join('\0'));
    const argv = this.#argv(['add', '-A', '--ignore-errors', '--pathspec-from-file=-', '--pathspec-file-nul']);
    const ran = await tryCommand(argv, { ...this.#options, input });
    // With 1 it says that it passed over a file.
    if (ran.status !== 0 && ran.status !== 1) throw commandFailed(ran);
  }

  async write(): Promise<string> {
    return (await this.#run(['write-tree'])).trim();
  }
}
