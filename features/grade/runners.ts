// How each kind of project runs its tests. The Python half of each is in runners/.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Instance, invalidCase } from '../../domain/case/instance.js';
import type { Environment } from '../../domain/common/secrets.js';

export interface Invocation {
  name: string;
  /** After the interpreter. */
  args: string[];
  env: Environment;
  /** The listed ids that name no test. */
  noTests: string[];
  /** The listed files that the tree lacks. */
  missingFiles: string[];
}

const fileOf = (id: string): string => id.split('::', 1)[0] as string;

function pytest(tree: string, { id, failToPass, passToPass }: Instance, atBase: Set<string>): Invocation {
  const ids = [...failToPass, ...passToPass];
  // The dataset's ids were scraped from logs, so some are a progress mark such as `[100%]`.
  const named = [...new Set(ids.map(fileOf))].filter((file) => !file.startsWith('[')).sort();
  const odd = named.find((file) => /^[-/]|(^|\/)\.\.(\/|$)/.test(file));
  if (odd !== undefined) throw invalidCase(id, `it lists a test in ${odd}, which is no file of the project`);
  const present = named.filter((file) => existsSync(join(tree, file)));
  // Others are from a pytest that a test ran itself, on a file that it made in a folder of its own and named after itself.
  const isNested = (file: string): boolean =>
    /^[^/]+\.py$/.test(file) &&
    !atBase.has(file) &&
    !failToPass.some((test) => fileOf(test) === file) &&
    (present.every((other) => other.includes('/')) ||
      present.some(
        (other) => other.endsWith('.py') && readFileSync(join(tree, other)).includes(basename(file, '.py')),
      ));
  const files = named.filter((file) => present.includes(file) || !isNested(file));
  const noTests = ids.filter((test) => !files.includes(fileOf(test)));
  if (failToPass.every((test) => noTests.includes(test))) throw invalidCase(id, 'its FAIL_TO_PASS names no test');
  return {
    name: 'pytest',
    args: ['-m', 'pytest', '-rA', '--color=no', '-p', 'no:cacheprovider', '-p', 'concorde_grade_report', ...files],
    env: {},
    noTests,
    missingFiles: files.filter((file) => !present.includes(file)),
  };
}

const OWN_RUNNER = { noTests: [], missingFiles: [] };

/** Its ids name no file, so like SWE-bench it runs the modules that the test patch touches, and without any, all. */
function django(modules: string[]): Invocation {
  const labels = modules.map((file) => file.replace(/^tests\/|\.py$/g, '').replaceAll('/', '.'));
  const options = ['--verbosity', '2', '--settings=test_sqlite', '--parallel', '1'];
  const args = ['-m', 'concorde_grade_django', 'tests/runtests.py', ...options, ...labels];
  return { ...OWN_RUNNER, name: "Django's runner", args, env: { LC_ALL: 'C.UTF-8', PYTHONIOENCODING: 'utf8' } };
}

function sympy(modules: string[]): Invocation {
  const args = [
    '-m',
    'concorde_grade_sympy',
    'bin/test',
    '-C',
    '--verbose',
    '--no-colors',
    '--no-subprocess',
    ...modules,
  ];
  const env = {
    SYMPY_USE_CACHE: 'no',
    PYTHONHASHSEED: '0',
    PYTHONWARNINGS: 'ignore::UserWarning,ignore::SyntaxWarning',
  };
  return { ...OWN_RUNNER, name: "SymPy's runner", args, env };
}

/** `patched` are the paths of the test patch, and `atBase` the base commit's files. */
export function invocationFor(tree: string, instance: Instance, patched: string[], atBase: Set<string>): Invocation {
  const { repository, failToPass } = instance;
  const has = (path: string): boolean => existsSync(join(tree, path));
  const modules = patched.filter((path) => /^[^-].*\.py$/.test(path) && has(path));
  if (failToPass.some((test) => /^\S+\.py::/.test(test))) return pytest(tree, instance, atBase);
  if (repository === 'django/django' || (has('tests/runtests.py') && has('django'))) return django(modules);
  if (repository === 'sympy/sympy' || (has('bin/test') && has('sympy'))) return sympy(modules);
  return pytest(tree, instance, atBase);
}
