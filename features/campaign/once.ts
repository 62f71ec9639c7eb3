// Long work whose product many trials share.
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { forGit, git } from '../../adapters/git/git.js';
import type { Answer } from '../../domain/common/answer.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Argv } from '../../domain/protocol/job.js';
import { exists } from '../../system/files/paths.js';
import { runCommand } from '../../system/processes/command.js';

export const DONE: Answer = { value: {}, outcome: 'ready' };

export type Run = (cwd: string, ...argv: Argv) => Promise<string>;

const LIMIT = { timeoutSeconds: 3000 };

export const runner =
  (caller: Environment): Run =>
  (cwd, ...argv) =>
    argv[0] === 'git'
      ? git(argv.slice(1), cwd, caller, LIMIT)
      : runCommand(argv, { cwd, env: forGit(caller), ...LIMIT });

/** Makes a folder or a file unless it is there. It appears whole, or not at all. */
export async function once(target: string, make: (draft: string) => Promise<string>): Promise<void> {
  if (exists(target)) return;
  const draft = `${target}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  renameSync(await make(draft), target);
  rmSync(draft, { recursive: true, force: true });
}
