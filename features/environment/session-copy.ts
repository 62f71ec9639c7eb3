// The copy of an environment that a case's sessions work with. It lies in their project, and Git does not see it.
import { appendFileSync, copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git } from '../../adapters/git/git.js';
import { SESSION_ENVIRONMENT } from '../../domain/case/session-python.js';
import type { Environment } from '../../domain/common/secrets.js';
import { linkedCopy } from '../../system/files/linked-copy.js';
import { packageFile } from '../../system/files/package.js';
import type { Built } from './built.js';
import { copyEnvironment, poolOf, sitePackagesOf } from './copy.js';

const CHOOSER = 'concorde_e2e_tree';

/** A task's worktree needs the generated files too. The hook's status would become that of the checkout. */
const POST_CHECKOUT = `#!/bin/sh
cp -Rn --preserve=timestamps --no-preserve=mode "$(git rev-parse --git-common-dir)/../${SESSION_ENVIRONMENT}/generated/." . 2>/dev/null
exit 0
`;

const asPattern = (path: string): string => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`;

/** Python reads a .pth file in the locale's encoding. */
const asPython = (value: string | string[]): string =>
  JSON.stringify(value).replace(/[^ -~]/gu, (char) => `\\U${(char.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`);

function writeInto(file: string, text: string, mode?: number): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
}

export async function equipProject(project: string, built: Built, caller: Environment): Promise<void> {
  const venv = join(project, SESSION_ENVIRONMENT);
  mkdirSync(join(project, '.git/info'), { recursive: true });
  appendFileSync(
    join(project, '.git/info/exclude'),
    `\n${[SESSION_ENVIRONMENT, ...built.generated].map(asPattern).join('')}`,
  );
  copyEnvironment(built, venv, project, 'for-sessions');

  const packages = sitePackagesOf(venv, built);
  copyFileSync(packageFile(`adapters/python/${CHOOSER}.py`), join(packages, `${CHOOSER}.py`));
  // Python reads these files by the order of their names, and this one must come before the project's own.
  writeInto(
    join(packages, `0_${CHOOSER}.pth`),
    `import ${CHOOSER}; ${CHOOSER}.choose(${asPython(project)}, ${asPython(built.roots)})\n`,
  );

  if (built.generated.length === 0) return;
  linkedCopy(join(built.folder, 'generated'), join(venv, 'generated'), poolOf(built, 'for-sessions'));
  writeInto(join(project, '.git/hooks/post-checkout'), POST_CHECKOUT, 0o755);
  await git(['config', 'core.hooksPath', join(project, '.git/hooks')], project, caller);
}
