// What Git ignores by the rules as they were prepared. A session can add to the rules as they are now.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Environment } from '../../domain/secrets.js';
import { homeOf, textAt } from '../files/paths.js';
import { entriesOf, git } from '../git/git.js';
import { answerOrNone } from '../git/listings.js';
import type { Site } from './site.js';

/** The rules that no commit holds: the user's, then the repository's, which outrank them. */
export async function excludesOf(project: string, caller: Environment): Promise<string> {
  const named = await answerOrNone(['config', '--path', 'core.excludesFile'], project, caller);
  const usual = join(caller.XDG_CONFIG_HOME || join(homeOf(caller), '.config'), 'git/ignore');
  return [named ?? usual, '.git/info/exclude'].map((file) => textAt(resolve(project, file)) ?? '').join('\n');
}

/** Asks an empty repository that has only those rules. */
export async function withoutIgnored(site: Site, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const { project, history, baselines, caller } = site;
  const repository = mkdtempSync(join(site.scratch, 'rules-'));
  await git(['init', '-q', '--template='], repository, caller);
  for (const [path, { mode, blob }] of history.tree) {
    const folder = /^(.*\/)?\.gitignore$/s.exec(path);
    if (!folder || !mode.startsWith('100') || !files.some((file) => file.startsWith(folder[1] ?? ''))) continue;
    mkdirSync(dirname(join(repository, path)), { recursive: true });
    writeFileSync(
      join(repository, path),
      await git(['cat-file', 'blob', blob], project, caller, { raw: true }),
      'latin1',
    );
  }
  const excludes = join(repository, '.git/excludes');
  writeFileSync(excludes, baselines?.excludes ?? '');
  // Where none were recorded, the user's present ones apply.
  const options = typeof baselines?.excludes === 'string' ? ['-c', `core.excludesFile=${excludes}`] : [];
  // A leading colon would be read as a pathspec's magic.
  const input = files.map((file) => `./${file}\0`).join('');
  const listed = await answerOrNone([...options, 'check-ignore', '--no-index', '--stdin', '-z'], repository, caller, {
    input,
  });
  const ignored = new Set(entriesOf(listed ?? ''));
  return files.filter((file) => !ignored.has(`./${file}`));
}
