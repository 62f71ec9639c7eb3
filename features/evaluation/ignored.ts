// What Git ignores by the rules as they were prepared. A session can add to the rules as they are now.

import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { git, gitBytes } from '../../adapters/git/git.js';
import { defaultExcludesFile, rulesHiding } from '../../adapters/git/ignore-rules.js';
import { answerOrNone } from '../../adapters/git/listings.js';
import type { Environment } from '../../domain/common/secrets.js';
import { textAt } from '../../system/files/paths.js';
import type { Subject } from './subject.js';

/** The rules that no commit holds: the user's, then the repository's, which outrank them. */
export async function excludesOf(project: string, caller: Environment): Promise<string> {
  const named = await answerOrNone(['config', '--path', 'core.excludesFile'], project, caller);
  return [named ?? defaultExcludesFile(caller), '.git/info/exclude']
    .map((file) => textAt(resolve(project, file)) ?? '')
    .join('\n');
}

/** Asks an empty repository that has only those rules. */
export async function withoutIgnored(subject: Subject, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const { project, history, baselines, caller } = subject;
  const repository = mkdtempSync(join(subject.scratch, 'rules-'));
  await git(['init', '-q', '--template='], repository, caller);
  for (const [path, { mode, blob }] of history.tree) {
    const folder = /^(.*\/)?\.gitignore$/s.exec(path);
    if (!folder || !mode.startsWith('100') || !files.some((file) => file.startsWith(folder[1] ?? ''))) continue;
    mkdirSync(dirname(join(repository, path)), { recursive: true });
    writeFileSync(join(repository, path), await gitBytes(['cat-file', 'blob', blob], project, caller));
  }
  const excludes = join(repository, '.git/excludes');
  writeFileSync(excludes, baselines?.excludes ?? '');
  // Where none were recorded, the user's present ones apply.
  const options = typeof baselines?.excludes === 'string' ? ['-c', `core.excludesFile=${excludes}`] : [];
  const ignored = await rulesHiding(files, repository, caller, options);
  return files.filter((file) => !ignored.has(file));
}
