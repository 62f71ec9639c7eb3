// Builds an instance's environment, unless that was done before.
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { entriesOf, git } from '../../adapters/git/git.js';
import { PythonTools } from '../../adapters/python/tools.js';
import { E2eError, isTransient, messageOf } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { definitionsSchema, minorOf, type Recipe, recipeOf } from '../../domain/environment/definition.js';
import { isPinned, isWanted, nameOf } from '../../domain/environment/requirements.js';
import type { Execution } from '../../engine/executions/execution.js';
import { waitForLock } from '../../system/files/flock.js';
import { readIntact, readRecord, readText, writeRecord } from '../../system/files/json.js';
import { exists, readExcerpt } from '../../system/files/paths.js';
import { type Built, builtSchema, environmentsFolder, RECORD } from './built.js';
import { Installer } from './installer.js';
import { checkOutBase, type Listed, listedPackages } from './sources.js';

/** Raise it when the same recipe would be built otherwise. */
const METHOD = 1;

/** A conda environment begins with these. */
const SEED = ['pip', 'setuptools', 'wheel'];

/** Compiles what most runs of the tests would, since a copy's compiled files go with the copy. */
const WARM_UP = `
import importlib, json, pkgutil, sys
roots = [path for path in sys.path if (path + "/").startswith(sys.argv[1] + "/")]
for name in ["pip._internal.commands.install", "pytest"] + [name for _, name, is_package in pkgutil.iter_modules(roots) if is_package]:
    try:
        importlib.import_module(name)
    except BaseException:
        pass
print("\\n" + json.dumps(roots))`;

/**
 * Prints those of the named packages that cannot be imported, or that keep the project in a tree from it. A package is
 * tried by the module of its name, or else by any of its modules.
 */
const PRINT_BROKEN = `
import importlib, json, pkgutil, sys, traceback
from importlib.metadata import packages_distributions
def failure(module):
    try:
        importlib.import_module(module)
    except BaseException as error:
        print(module, "cannot be imported:", repr(error), file=sys.stderr)
        return error
modules = {}
for module, packages in packages_distributions().items():
    for package in set(sys.argv[2:]) & {one.lower().replace("_", "-").replace(".", "-") for one in packages}:
        modules.setdefault(package, []).append(module)
broken = {name for name, own in modules.items() if all(map(failure, [name] if name in own else own))}
roots = [path for path in sys.path if (path + "/").startswith(sys.argv[1] + "/")]
sys.modules.update({module: None for name in broken for module in modules[name]})
for project in [name for _, name, is_package in pkgutil.iter_modules(roots) if is_package]:
    error = failure(project)
    frames = [frame for frame, _ in traceback.walk_tb(error and error.__traceback__)]
    last = frames[-1].f_globals.get("__name__", "").split(".")[0] if frames else None
    broken |= {name for name, own in modules.items() if last in own}
print("\\n" + json.dumps(sorted(broken)))`;

const listIn = (printed: string): string[] => JSON.parse(printed.split('\n').at(-1) ?? '');

/** conda would have brought the libraries that such a wheel lacks. Tests skip what is absent, but fail on what is broken. */
async function removeBroken(installer: Installer, { conda }: Listed): Promise<string[]> {
  if (conda.length === 0 || minorOf(installer.recipe.python) < 10) return [];
  const needed = [...SEED, ...installer.recipe.packages.map(nameOf)];
  const optional = conda.map(nameOf).filter((name) => !needed.includes(name));
  const ran = await installer.try([installer.python, '-c', PRINT_BROKEN, installer.place.tree, ...optional]);
  const broken = ran.status === 0 ? listIn(ran.stdout) : [];
  if (broken.length > 0) installer.required(await installer.pip('uninstall', broken));
  return broken;
}

function installPackages(installer: Installer, { conda, pip }: Listed): Promise<string[]> {
  const { recipe } = installer;
  const own = recipe.packages.filter(isWanted);
  const pinned = own.filter(isPinned).map(nameOf);
  const listed = [...conda, ...pip].filter((one) => isWanted(one) && !pinned.includes(nameOf(one)));
  // Where the list pins what the definition leaves open, the pin holds.
  const [first, later] = [
    [...own, ...listed].filter(isPinned),
    [...own, ...listed, ...SEED].filter((one) => !isPinned(one)),
  ];
  return installer.packages([...new Set([...first, ...later])], conda);
}

async function make(
  installer: Installer,
  prefix: string,
  project: string,
  caller: Environment,
): Promise<Omit<Built, 'folder'>> {
  const { recipe, place } = installer;
  const { uv, venv, tree } = place;
  for (const command of recipe.skipped) installer.note(`Not run, as it is not about the project's files: ${command}`);
  await checkOutBase(tree, project, recipe, caller);
  installer.required(
    await installer.try([uv, 'venv', '--relocatable', '--python', join(prefix, 'bin/python3'), venv], '/'),
  );
  const listed = await listedPackages(tree, project, recipe, caller);
  const leftOut = await installPackages(installer, listed);
  installer.required(await installer.project());
  leftOut.push(...(await removeBroken(installer, listed)));
  const printed = installer.required(await installer.try([installer.python, '-c', WARM_UP, tree]));
  const roots = listIn(printed).map((root) => relative(tree, root) || '.');
  if (roots.length === 0) throw new Error('installing the project put none of its folders on the import path');
  const untracked = entriesOf(await git(['ls-files', '-z', '--others'], tree, caller));
  const generated = untracked.filter((path) => !/(^|\/)__pycache__\/|^(build|\.eggs)\/.*\.o$|\/$/.test(path));
  const packages = installer.required(await installer.pip('freeze', ['--exclude-editable'])).split('\n');
  return { recipe, paths: { prefix, venv, tree }, roots, generated, packages, leftOut };
}

async function build(folder: string, recipe: Recipe, tools: PythonTools, execution: Execution): Promise<void> {
  const { project } = execution.request('grade', 'case run');
  // uv would take a tree at a path that it knows for built, and generate no file.
  const draft = join(folder, randomBytes(6).toString('hex'));
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  const [venv, tree, log] = [join(draft, 'venv'), join(draft, 'tree'), join(folder, 'build.log')];
  writeFileSync(log, '');
  try {
    // Environments share their packages' files with uv's cache, and so with each other.
    const place = { uv: await tools.uv(), home: execution.home, venv, tree, log, linkMode: 'hardlink' } as const;
    const installer = new Installer(place, recipe, tools.caller);
    const built = await make(installer, await tools.python(recipe.python), project, tools.caller);
    for (const path of built.generated) {
      mkdirSync(dirname(join(folder, 'generated', path)), { recursive: true });
      renameSync(join(tree, path), join(folder, 'generated', path));
    }
    renameSync(venv, join(folder, 'venv'));
    writeRecord(join(folder, RECORD), built);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Keeps the log with the execution, since the next try begins another. */
function failure(execution: Execution, error: unknown, buildLog: string | null): unknown {
  if (isTransient(error) || (error instanceof E2eError && error.body.code === 'invalid_case')) return error;
  const { id } = execution.request('grade', 'case run').grading.instance;
  const log = execution.file('environment.log');
  const stderr = (error instanceof E2eError && error.body.stderr) || '';
  const output = buildLog && readText(buildLog);
  writeFileSync(log, execution.redactor()(output || `${messageOf(error)}\n${stderr}`));
  const detail = `The environment of ${id ?? 'the case'} could not be built: ${messageOf(error).replace(/\.$/, '')}. See ${log}, or name an interpreter with --python (\`python\` in a campaign's file).`;
  return new E2eError('environment_failed', detail, { log, stderr: readExcerpt(log) });
}

export async function environmentOf(execution: Execution, caller: Environment): Promise<Built> {
  const { instance } = execution.request('grade', 'case run').grading;
  const say = (step: string): void => execution.report({ step, costUsd: execution.progress()?.costUsd });
  const tools = new PythonTools(caller, say);
  let folder: string | undefined;
  try {
    const recipe = recipeOf(instance, definitionsSchema.parse(readRecord(await tools.definitions())));
    const digest = createHash('sha256')
      .update(JSON.stringify([METHOD, process.arch, recipe]))
      .digest('hex');
    folder = join(
      environmentsFolder(execution.home),
      `${recipe.repository.split('/')[1]}-${recipe.version}-${digest.slice(0, 16)}`,
    );
    const file = join(folder, RECORD);
    const locks = join(execution.home, 'locks');
    mkdirSync(locks, { recursive: true });
    const release = await waitForLock(join(locks, digest));
    try {
      if (!exists(readIntact(file, builtSchema)?.paths.prefix ?? '')) {
        say(`Build the environment of ${recipe.repository} ${recipe.version}, once`);
        await build(folder, recipe, tools, execution);
      }
      // `clean` goes by when it was last used.
      utimesSync(folder, new Date(), new Date());
      return { ...builtSchema.parse(readRecord(file)), folder };
    } finally {
      release();
    }
  } catch (error) {
    throw failure(execution, error, folder ? join(folder, 'build.log') : null);
  }
}
