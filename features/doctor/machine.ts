// All that a real run needs of this machine and the checkout. Nothing here asks a model anything.
import { accessSync, constants } from 'node:fs';
import { dirname } from 'node:path';
import { CLAUDE_STATUS, TESTED_VERSION } from '../../adapters/claude/program.js';
import { driverOf, findCheckout, listRepositories, requireBuild } from '../../adapters/concorde/checkout.js';
import { ANY_OPERATION, requirePrograms } from '../../adapters/concorde/prerequisites.js';
import { checkWorkers, enabledModels, workerConfiguration } from '../../adapters/concorde/workers.js';
import { requireIdentity } from '../../adapters/git/git.js';
import { carriesTotals } from '../../domain/claude/spending.js';
import { parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { requireSpace } from '../../system/files/disk.js';
import { exists, isDirectory, nearestExisting } from '../../system/files/paths.js';
import { runCommand, tryCommand } from '../../system/processes/command.js';
import { requireProgram } from '../../system/processes/programs.js';
import { testDirectory } from '../prepare/request.js';
import { assertThat, type Probe } from './check.js';

const MIN_SPACE_GIB = 1;

export interface Machine {
  home: string;
  checkout: string | undefined;
  workerModel: string | undefined;
  env: Environment;
  /** Starts the runtime, and says where it is. */
  runtime(): Promise<string>;
}

async function versionOf(program: string, least: string, env: Environment): Promise<string> {
  const printed = await runCommand([program, '--version'], { cwd: '/', env });
  const version = /\d+(\.\d+)+/.exec(printed)?.[0] ?? '0';
  assertThat(
    version.localeCompare(least, 'en', { numeric: true }) >= 0,
    `${program} is ${version}, older than ${least}.`,
  );
  return version;
}

export function machineProbes({ home, checkout: flag, workerModel, env, runtime }: Machine): Probe[] {
  const checkout = (): string => findCheckout(flag, env);
  const root = (): string => {
    let found: string | null = null;
    try {
      found = checkout();
    } catch {
      // That has its own check.
    }
    return dirname(testDirectory('project', found, env));
  };
  return [
    ['node', 'Put Node 20 or later on the PATH.', () => versionOf('node', '20', env)],
    ['git', 'Install Git 2.36 or later.', () => versionOf('git', '2.36', env)],
    [
      'git_identity',
      'Set user.name and user.email with `git config --global`.',
      () => requireIdentity(env).then(() => 'set'),
    ],
    ['python', 'Put Python 3.11 or later on the PATH as python3.', () => versionOf('python3', '3.11', env)],
    ['flock', 'Install util-linux.', () => requireProgram('flock', '/', env)],
    [
      'claude',
      'Install or update Claude Code: `npm install -g @anthropic-ai/claude-code`.',
      async () => {
        const version = await versionOf('claude', '2.1', env);
        const counting = carriesTotals(version) ? '' : ', and this one counts cost per process';
        return version === TESTED_VERSION ? version : `${version}; our tests run with ${TESTED_VERSION}${counting}`;
      },
    ],
    [
      'claude_login',
      'Run `claude auth login`, or set ANTHROPIC_API_KEY.',
      async () => {
        const status = parseObject((await tryCommand(CLAUDE_STATUS, { cwd: '/', env })).stdout);
        assertThat(status?.loggedIn === true, 'Claude Code has no credentials.');
        return `by ${status.authMethod}; only a paid request would show that they are accepted`;
      },
    ],
    [
      'checkout',
      'Name a whole, built checkout of Concorde with --checkout.',
      async () => {
        await requireBuild(checkout(), env);
        assertThat(exists(driverOf(checkout())), `${driverOf(checkout())} does not exist.`);
        return `${checkout()}, built, naming ${listRepositories(checkout()).length} repositories`;
      },
    ],
    [
      'workers',
      "Mend the checkout's .concorde/workers.json or your model map (CONCORDE_MODEL_MAP), or pass --worker-model.",
      async () => {
        const workers = workerConfiguration(checkout(), workerModel);
        await checkWorkers({ root: checkout() }, workers, env);
        return `the model map has ${enabledModels(workers).join(', ')}`;
      },
    ],
    [
      'worker_programs',
      'Install what the detail names, or choose the other backend in .concorde/workers.json.',
      async () => {
        const work = {
          workers: workerConfiguration(checkout(), workerModel),
          operations: ANY_OPERATION,
          project: null,
        };
        const backends = await requirePrograms({ root: checkout() }, work, env);
        return backends ? `all that workers on ${backends.join(' and ')} need` : 'unchecked';
      },
    ],
    [
      'root',
      'Set CONCORDE_E2E_ROOT to a directory that you can write to, outside the checkout.',
      () => {
        const existing = nearestExisting(root());
        assertThat(isDirectory(existing), `${existing} is no directory.`);
        accessSync(existing, constants.W_OK | constants.X_OK);
        return root();
      },
    ],
    [
      'disk',
      `Keep ${MIN_SPACE_GIB} GiB free for CONCORDE_E2E_ROOT and CONCORDE_E2E_HOME.`,
      () => {
        for (const path of [home, root()]) requireSpace(path, MIN_SPACE_GIB * 2 ** 30, 'check again');
        return `at least ${MIN_SPACE_GIB} GiB free`;
      },
    ],
    ['runtime', 'Do as the detail says; `concorde-e2e runtime start` tries again.', runtime],
  ];
}
