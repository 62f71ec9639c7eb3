// The interpreter for one run of a case's tests.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { changedPaths } from '../../adapters/git/listings.js';
import { PythonTools } from '../../adapters/python/tools.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { firstOf } from '../../domain/common/text.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readExcerpt } from '../../system/files/paths.js';
import { errorLineOf } from '../../system/processes/failure.js';
import { environmentOf } from './build.js';
import { copyEnvironment, sitePackagesOf } from './copy.js';
import { Installer, isOfAnotherPython, isOfTheMachine } from './installer.js';

export interface Interpreter {
  python: string;
  /** What it needs on its PYTHONPATH to import the tree and our plugins. */
  path: string[];
  /** The caller's environment, as the tests are to get it. */
  env: Environment;
  /** Why the change could not be installed. */
  installFailure?: string;
}

/** As in SWE-bench's containers, whatever the caller's shell has. */
const LOCALE = { LANG: 'C.UTF-8', LC_ALL: 'C.UTF-8', LANGUAGE: 'en_US:en', TZ: 'Etc/UTC' };

/** A worker or a program that a test starts may have another working folder, and must find the graded code all the same. */
const withTop = (roots: string[]): string[] =>
  roots.some((root) => ['.', 'src', 'lib'].includes(join(root, '.'))) ? roots : [...roots, '.'];

/** What is compiled, and what says how the project is installed or what it needs. */
const isInstalled = (path: string): boolean =>
  /^(setup\.(py|cfg)|pyproject\.toml)$|(^|\/)(setup_package\.py|meson\.build)$|\.(pyx|px[di]|[ch](pp)?|cc|f(90)?|tp|templ)$|\.(pyx|px[di]|[ch])\.in$/.test(
    path,
  ) && !/(^|\/)(tests?|testing|docs?)\//.test(path);

const changesInstall = async (tree: string, base: string, caller: Environment): Promise<boolean> =>
  (await changedPaths(tree, base, caller)).some(isInstalled);

/** Call it when the tree in a grade's scratch folder has its patches. */
export async function interpreterFor(execution: Execution, scratch: string, caller: Environment): Promise<Interpreter> {
  const { python: given, pythonpath: roots, instance } = execution.request('grade').grading;
  const [venv, tree, plugins] = [join(scratch, 'venv'), join(scratch, 'tree'), join(scratch, 'plugin')];
  const inTree = (some: string[]): string[] => some.map((root) => join(tree, root));
  if (given !== null)
    return { python: given, path: [...inTree(withTop(roots)), caller.PYTHONPATH || [], plugins].flat(), env: caller };
  const built = await environmentOf(execution, caller);
  const isStale = await changesInstall(tree, instance.baseCommit, caller);
  const python = copyEnvironment(built, venv, tree, 'for-grades');
  // It imports the tree already. Some projects' tests count on having no PYTHONPATH, as in SWE-bench's containers.
  writeFileSync(join(sitePackagesOf(venv, built), 'concorde_grade.pth'), `${plugins}\n`);
  let installFailure: string | undefined;
  if (isStale) {
    const [uv, log] = [await new PythonTools(caller, () => {}).uv(), execution.file('install.log')];
    // What the tests write to must not be a link into uv's cache.
    const ran = await new Installer(
      { uv, home: execution.home, venv, tree, log, linkMode: 'copy' },
      built.recipe,
      caller,
    ).project();
    // As in SWE-bench's harness, the tests also run if the change keeps the project from being installed.
    if (ran.status !== 0 && isOfTheMachine(ran))
      throw new E2eError(
        'environment_failed',
        `The change needs the project to be installed again, which failed: ${errorLineOf(ran)}. See ${log}.`,
        { log, stderr: readExcerpt(log) },
      );
    if (ran.status !== 0)
      installFailure = `The change cannot be installed, so the tests ran with what the base commit built. See ${log}.`;
  }
  const kept = Object.fromEntries(Object.entries(caller).filter(([name]) => !isOfAnotherPython(name)));
  const env = { ...kept, ...LOCALE, VIRTUAL_ENV: venv, PATH: `${venv}/bin:${caller.PATH ?? ''}` };
  return { python, path: inTree(roots), env, installFailure };
}

/** What to do when the tests cannot run, even with the reference patch. */
export async function interpreterAdvice(execution: Execution, caller: Environment): Promise<string> {
  if (execution.request('grade').grading.python !== null)
    return "Mend the interpreter's packages, --pythonpath or --setup";
  const { folder, leftOut } = await environmentOf(execution, caller);
  const lacks = leftOut.length > 0 ? `, without ${firstOf(leftOut)}` : '';
  return `The environment was built in ${folder}${lacks}. Remove that to build it again, or name an interpreter with --python`;
}
