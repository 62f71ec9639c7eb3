// A scenario directory under evaluation.
import { join, resolve } from 'node:path';
import { tryGit } from '../../adapters/git/git.js';
import { commitOf, worktreesOf } from '../../adapters/git/listings.js';
import type { Environment } from '../../domain/common/secrets.js';
import { type Baselines, baselinesSchema } from '../../domain/dogfood/evaluation.js';
import { readRecord } from '../../system/files/json.js';
import { isDirectory, isInside, textAt } from '../../system/files/paths.js';
import { BASELINES } from '../dogfood/directory.js';
import { type Prepared, requireRepositories } from '../dogfood/seal.js';
import { type History, historyOf } from './history.js';

export interface Worktree {
  path: string;
  /** Git's options for working in it. In a copied directory, its `.git` still leads to the original. */
  gitOptions: string[];
  /** A folder that has lost its `.git` is no worktree any more, and only the files that it has count. */
  isRemnant: boolean;
}

export interface Subject extends Prepared {
  caller: Environment;
  /** A folder for this evaluation's own files. */
  scratch: string;
  /** Null in a directory that the Python script prepared. */
  baselines: Baselines | null;
  /** The project's that still have a folder, the primary one first. */
  worktrees: Worktree[];
  history: History;
  /** Whether the clone still holds the fault commit. */
  hasFault: boolean;
}

/** Where something that was recorded in the project lies now. */
export const relocated = ({ record, project }: Prepared, path: string): string =>
  isInside(path, record.project) ? project + path.slice(record.project.length) : path;

export async function openSubject(prepared: Prepared, scratch: string, caller: Environment): Promise<Subject> {
  const { clone, project, record, trusted } = prepared;
  requireRepositories(prepared);
  const [listed, history, fault] = await Promise.all([
    worktreesOf(project, caller),
    historyOf(project, record.project_head, caller),
    commitOf(record.fault_commit, clone, caller),
  ]);
  const linked = listed.slice(1).map((path) => relocated(prepared, path));
  const worktrees = [project, ...linked.filter(isDirectory)].map((path): Worktree => {
    const named = /^gitdir: (.*)/.exec(textAt(join(path, '.git')) ?? '')?.[1];
    const gitFolder = named ? relocated(prepared, resolve(path, named)) : join(project, '.git');
    return {
      path,
      isRemnant: path !== project && !named,
      gitOptions: ['--no-optional-locks', '--literal-pathspecs', `--git-dir=${gitFolder}`, `--work-tree=${path}`],
    };
  });
  const baselines = readRecord(join(trusted, BASELINES), baselinesSchema);
  return { ...prepared, caller, scratch, baselines, worktrees, history, hasFault: fault !== null };
}

const DIFF_LINES = 20;

/** The beginning of a diff, for the terminal. Nothing is decided by it. */
export async function shortDiff(args: string[], cwd: string, caller: Environment): Promise<string | undefined> {
  const { stdout } = await tryGit(
    ['diff', '--no-color', '--no-ext-diff', '--no-textconv', '-U1', ...args],
    cwd,
    caller,
  );
  const lines = stdout.slice(Math.max(0, stdout.search(/^@@/m))).split('\n', DIFF_LINES + 1);
  return lines.map((line, index) => (index === DIFF_LINES ? '…' : line.slice(0, 200))).join('\n') || undefined;
}
