// What the commit that adopts Concorde holds. A task's worktree has only what is committed, so the project's and the
// user's ignore rules have no say in it. Concorde's own do.
import { basename, join } from 'node:path';
import { ownIgnoreLines, parseReceipt, RECEIPT } from '../../adapters/concorde/installation.js';
import { WORKERS } from '../../adapters/concorde/workers.js';
import { askGit, entriesOf, git } from '../../adapters/git/git.js';
import { rulesHiding, userExcludesFile } from '../../adapters/git/ignore-rules.js';
import type { Environment } from '../../domain/common/secrets.js';
import { firstOf } from '../../domain/common/text.js';
import { exists, textAt } from '../../system/files/paths.js';

/** The project was checked out just now, so all that differs from its commit is Concorde's doing. */
export async function adoptedFiles(project: string, caller: Environment): Promise<string[]> {
  const before = (await askGit(['cat-file', 'blob', 'HEAD:.gitignore'], project, caller)) ?? '';
  const excludes = ownIgnoreLines(before, textAt(join(project, '.gitignore')) ?? '').map((line) => `--exclude=${line}`);
  const changed = entriesOf(await git(['ls-files', '-z', '--others', '--modified', ...excludes], project, caller));
  const ownIgnoreFiles = changed.filter((path) => path !== '.gitignore' && basename(path) === '.gitignore');
  const rules = await rulesHiding(changed, project, caller);
  const wanted = changed.filter((path) => !ownIgnoreFiles.includes(rules.get(path)?.source ?? ''));
  // The project may have a rule that looks like one of Concorde's, such as `.concorde/bin/`.
  const installed = [RECEIPT, ...(parseReceipt(textAt(join(project, RECEIPT)))?.files ?? [])];
  const lookalikes = await rulesHiding(
    installed.filter((path) => exists(join(project, path))),
    project,
    caller,
  );
  const projectLines = before.split(/\r?\n/);
  const hidden = Array.from(lookalikes).flatMap(([path, { pattern }]) => (projectLines.includes(pattern) ? path : []));
  return [...new Set([WORKERS, ...wanted, ...hidden])];
}

/** A sentence for each rule that would have kept files out of the last commit. */
export async function ignoreWarnings(project: string, caller: Environment): Promise<string[]> {
  const [added, userFile] = await Promise.all([
    git(['diff-tree', '-r', '-z', '--name-only', '--diff-filter=A', 'FETCH_HEAD', 'HEAD'], project, caller),
    userExcludesFile(project, caller),
  ]);
  const rules = await rulesHiding(entriesOf(added), project, caller, ['-c', `core.excludesFile=${userFile}`]);
  const filesByRule = new Map<string, string[]>();
  for (const [file, { source, line, pattern }] of rules) {
    const rule = `\`${pattern}\` (${source}, line ${line})`;
    filesByRule.set(rule, [...(filesByRule.get(rule) ?? []), file]);
  }
  return Array.from(
    filesByRule,
    ([rule, files]) =>
      `The ignore rule ${rule} hides Concorde's ${firstOf(files)}. We committed that all the same; a user of Concorde would need \`git add -f\`.`,
  );
}
