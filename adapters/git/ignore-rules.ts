// Which rule hides a file from Git.
import { join, resolve } from 'node:path';
import type { Environment } from '../../domain/common/secrets.js';
import { homeOf } from '../../system/files/paths.js';
import { answerOrNone } from './listings.js';

export interface IgnoreRule {
  /** The file that has the rule, as Git names it. */
  source: string;
  line: number;
  pattern: string;
}

export const defaultExcludesFile = (caller: Environment): string =>
  join(caller.XDG_CONFIG_HOME || join(homeOf(caller), '.config'), 'git/ignore');

/** The ignore file that would apply if the repository had no setting of its own. */
export async function userExcludesFile(repository: string, caller: Environment): Promise<string> {
  const args = ['config', '-z', '--show-scope', '--path', '--get-all', 'core.excludesFile'];
  const values = Array.from(((await answerOrNone(args, repository, caller)) ?? '').matchAll(/(\w+)\0([^\0]*)\0/g));
  return resolve(repository, values.findLast(([, scope]) => scope !== 'local')?.[2] ?? defaultExcludesFile(caller));
}

/** By path, for those of the files that a rule hides, tracked or not. */
export async function rulesHiding(
  files: string[],
  repository: string,
  caller: Environment,
  gitOptions: string[] = [],
): Promise<Map<string, IgnoreRule>> {
  if (files.length === 0) return new Map();
  // A leading colon would be read as a pathspec's magic.
  const input = files.map((file) => `./${file}\0`).join('');
  const args = [...gitOptions, 'check-ignore', '--verbose', '--no-index', '--stdin', '-z'];
  const listed = (await answerOrNone(args, repository, caller, { input })) ?? '';
  return new Map(
    Array.from(listed.matchAll(/([^\0]*)\0(\d+)\0([^\0]*)\0\.\/([^\0]*)\0/g))
      .filter(([, , , pattern]) => !pattern?.startsWith('!'))
      .map(([, source = '', line, pattern = '', file = '']) => [file, { source, line: Number(line), pattern }]),
  );
}
