// Installs packages into one virtual environment with uv, as of a date. All output goes to a log.

import { appendFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { forGit } from '../../adapters/git/git.js';
import type { Environment } from '../../domain/common/secrets.js';
import { datesFrom, minorOf, type Recipe } from '../../domain/environment/definition.js';
import { isPinned, linesOf, nameOf } from '../../domain/environment/requirements.js';
import type { Argv } from '../../domain/protocol/job.js';
import { withoutProviders } from '../../domain/replay/providers.js';
import { INSTALL_SECONDS } from '../../system/files/cache.js';
import { exists } from '../../system/files/paths.js';
import { tryCommand } from '../../system/processes/command.js';
import { type CommandResult, commandLine } from '../../system/processes/failure.js';
import { environmentsFolder, UV_CACHE } from './built.js';

export interface Place {
  uv: string;
  home: string;
  venv: string;
  tree: string;
  log: string;
  linkMode: 'hardlink' | 'copy';
}

/** From this day on, setuptools can make the editable installs that uv asks for. */
const EDITABLE_SINCE = '2022-09-01';

/** Prints what the project in a tree depends on, with some of its extras. */
const PRINT_NEEDS = `
import pkg_resources, sys
for project in pkg_resources.working_set:
    if (project.location + "/").startswith(sys.argv[1] + "/"):
        print(*project.requires(set(sys.argv[2:]) & set(project.extras)), sep="\\n")`;

/** Those that would point an installer or a Python at another environment. */
export const isOfAnotherPython = (name: string): boolean =>
  /^(PYTHON(PATH|HOME|USERBASE|WARNINGS|OPTIMIZE|DONTWRITEBYTECODE|PYCACHEPREFIX)|VIRTUAL_ENV|CONDA_PREFIX)$/.test(
    name,
  );

/** Of uv's settings, only those that say how an index is reached count. */
const isUvSetting = (name: string): boolean =>
  /^UV_/.test(name) && !/INDEX|FIND_LINKS|TLS|HTTP|INSECURE|KEYRING|OFFLINE|CONCURRENT/.test(name);

/** Compilers have since made errors of what old projects do. Optimizing would take minutes, and save the tests little. */
const C_FLAGS = '-O1 -g0 -w -std=gnu17 -Wno-incompatible-pointer-types -Wno-implicit-function-declaration';

// uv exits with the same status for all of these.
const isUnsatisfiable = ({ stderr }: CommandResult): boolean => stderr.includes('No solution found');
const isOfAPackage = ({ stderr }: CommandResult): boolean =>
  /No solution found|Failed to (download and )?build|Failed to parse: `/.test(stderr);
export const isOfTheMachine = ({ status, stderr }: CommandResult): boolean =>
  status < 0 ||
  /Failed to fetch|error sending request|Request failed after|No space left|Killed signal|MemoryError|network was disabled|not found in the cache/.test(
    stderr,
  );

/** uv says the most at the top, and a build at the bottom. */
function causeOf({ stderr }: CommandResult): string {
  const lines = stderr
    .split('\n')
    .map((line) => line.replace(/^[\s×╰─▶├│]+/, '').trim())
    .filter(Boolean);
  const first = lines.findIndex((line) => /^(No solution|Failed|error)/.test(line));
  const last = lines.findLast((line) => /^[\w.]*(error|Error)\b.*:/.test(line));
  return [...new Set([...lines.slice(Math.max(first, 0)).slice(0, 4), last ?? ''])].join(' ').trim().slice(0, 600);
}

export class Installer {
  readonly python: string;
  readonly #env: Environment;

  constructor(
    readonly place: Place,
    readonly recipe: Recipe,
    caller: Environment,
  ) {
    this.python = join(place.venv, 'bin/python');
    // A package's build is a stranger's code, and needs no key of a model.
    const kept = Object.entries({
      ...withoutProviders(caller),
      ...Object.fromEntries(Object.entries(caller).filter(([name]) => /^(UV|PIP)_|_proxy$/i.test(name))),
    });
    this.#env = {
      ...forGit(Object.fromEntries(kept.filter(([name]) => !isOfAnotherPython(name) && !isUvSetting(name)))),
      PATH: `${place.venv}/bin:${caller.PATH ?? ''}`,
      UV_CACHE_DIR: join(environmentsFolder(place.home), UV_CACHE),
      UV_LINK_MODE: place.linkMode,
      NO_COLOR: '1',
      UV_NO_WRAP: '1',
      CFLAGS: C_FLAGS,
    };
  }

  note(line: string): void {
    appendFileSync(this.place.log, `${line}\n`);
  }

  /** By default outside the project, whose files must not configure uv. */
  async try(argv: Argv, cwd = this.place.venv, more: Environment = {}): Promise<CommandResult> {
    this.note(`$ ${commandLine(argv)}`);
    const ran = await tryCommand(argv, { cwd, env: { ...this.#env, ...more }, timeoutSeconds: INSTALL_SECONDS });
    this.note([ran.stdout, ran.stderr].filter(Boolean).join('\n'));
    return ran;
  }

  /** The output of a command that must have succeeded. */
  required(ran: CommandResult): string {
    if (ran.status === 0) return ran.stdout;
    throw new Error(causeOf(ran) || `\`${commandLine(ran.argv.slice(0, 3))}\` exited with status ${ran.status}`);
  }

  pip(command: string, args: string[], more?: Environment): Promise<CommandResult> {
    return this.try([this.place.uv, 'pip', command, '--python', this.python, ...args], this.place.venv, more);
  }

  /** What is installed stays, whatever its date. The date moves on only while the requirements cannot be met. */
  async #asOfDate(args: string[], tries = Number.POSITIVE_INFINITY, more?: Environment): Promise<CommandResult> {
    const dates = datesFrom(this.recipe.date, Date.now()).slice(0, tries);
    for (const [index, date] of dates.entries()) {
      const isLate = date === null || date >= EDITABLE_SINCE || minorOf(this.recipe.python) < 7;
      const tools = isLate
        ? []
        : ['setuptools', 'wheel', 'pip'].map((name) => `--exclude-newer-package=${name}=${EDITABLE_SINCE}T00:00:00Z`);
      const limits = date === null ? [] : [`--exclude-newer=${date}T23:59:59Z`, ...tools];
      const ran = await this.pip('install', [...limits, ...args], more);
      if (!isUnsatisfiable(ran) || index === dates.length - 1) return ran;
    }
    throw new Error('There is always a date.');
  }

  /** The pinned versions, which win over whatever a later package asks for. */
  get #overrides(): string {
    return `${this.place.venv}.pins`;
  }

  /** As uv is given a path. It would split one at a space, and read other signs as a requirement's. */
  #named(path: string): string {
    return relative(this.place.venv, path);
  }

  /** Installs as many as can be, and returns the others. */
  async #some(requirements: string[], install: (some: string[]) => Promise<CommandResult>): Promise<string[]> {
    if (requirements.length === 0) return [];
    const ran = await install(requirements);
    if (ran.status === 0) return [];
    if (isOfTheMachine(ran) || !isOfAPackage(ran)) this.required(ran);
    if (requirements.length === 1) return requirements;
    const half = Math.ceil(requirements.length / 2);
    return [
      ...(await this.#some(requirements.slice(0, half), install)),
      ...(await this.#some(requirements.slice(half), install)),
    ];
  }

  /** Returns those that could not be installed. Of `wheelsOnly`, no source is built. */
  async packages(requirements: string[], wheelsOnly: string[] = []): Promise<string[]> {
    if (!exists(this.#overrides)) writeFileSync(this.#overrides, requirements.filter(isPinned).join('\n'));
    // A pin may be younger than the date. One that fails here may need older tools to be built, and has another try below.
    await this.#some(requirements.filter(isPinned), (some) => this.pip('install', ['--no-deps', ...some]));
    const install = (some: string[], tries?: number): Promise<CommandResult> => {
      const binary = some.filter((one) => wheelsOnly.includes(one)).map((one) => `--only-binary=${nameOf(one)}`);
      // Of the dozens that a conda file brings, some would compile for minutes, and then lack a library.
      const all = binary.length > 0 && this.recipe.list !== null ? ['--only-binary=:all:'] : binary;
      return this.#asOfDate(['--overrides', this.#named(this.#overrides), ...all, ...some], tries);
    };
    const leftOut: string[] = [];
    // One that needs a later date comes last and alone, so that it takes no other package along to that date.
    for (const late of await this.#some(requirements, (some) => install(some, 1)))
      leftOut.push(...(await this.#some([late], install)));
    return leftOut;
  }

  /** Installs the tree so that it is imported where it lies, with what it depends on. Compiled code is built in place. */
  async project(): Promise<CommandResult> {
    const { tree } = this.place;
    const { edits, extras, isBuildIsolated, python, version } = this.recipe;
    // These are SWE-bench's own, from the release that we pin.
    for (const edit of edits) await this.try(['bash', '-c', edit], tree);
    // The tree has no tags to tell its version by.
    const named = { SETUPTOOLS_SCM_PRETEND_VERSION: /^\d+\.\d+$/.test(version) ? `${version}.0` : version };
    if (minorOf(python) < 7) {
      // No setuptools for these Pythons makes an editable install for uv.
      const ran = await this.try([this.python, 'setup.py', 'develop', '--no-deps'], tree, named);
      if (ran.status !== 0) return ran;
      const needs = await this.try([this.python, '-c', PRINT_NEEDS, tree, ...(extras.match(/[\w-]+/g) ?? [])]);
      if (needs.status === 0) await this.packages(linesOf(needs.stdout));
      return needs;
    }
    const install = (...options: string[]): Promise<CommandResult> =>
      this.#asOfDate(
        [...options, '--config-settings=editable_mode=compat', '-e', this.#named(tree) + extras],
        undefined,
        named,
      );
    const ran = isBuildIsolated ? await install() : null;
    // The project may ask to be built by a setuptools that is too old for this. The environment's own is not.
    return ran === null || (ran.status !== 0 && ran.stderr.includes("'build_editable'"))
      ? install('--no-build-isolation')
      : ran;
  }
}
