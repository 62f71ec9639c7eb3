// What Concorde and its workers need of this machine, checked before anything is paid for.
import { join } from 'node:path';
import * as z from 'zod';
import { E2eError } from '../../domain/common/errors.js';
import { type JsonObject, parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { exists, textAt } from '../../system/files/paths.js';
import { findProgram } from '../../system/processes/programs.js';
import { warn } from '../../system/warnings.js';
import { problemOfClaude } from '../claude/program.js';
import { problemOfPi } from '../pi/program.js';
import { ask, type Concorde } from './ask.js';
import { FRAMEWORK } from './installation.js';
import { LAUNCHER } from './project.js';
import { problemOfSandbox } from './sandbox.js';
import { workersFile } from './workers.js';

/** The Operations whose workers a piece of work launches. None stands for any. */
export const ANY_OPERATION: string[] = [];
export const REPAIR_OPERATIONS = ['spec_panel', 'specify'];
export const operationsOf = (workflow: string): string[] =>
  workflow === 'brownfield' ? ['survey', 'code_to_spec', 'spec_panel'] : ANY_OPERATION;

const PROGRAMS = {
  script: 'check_programs.py',
  about: 'which programs its workers need',
  answer: z.object({
    backends: z.array(z.string()),
    claude: z.object({ sandbox: z.boolean(), notRoot: z.boolean() }).nullable(),
    pi: z.string().nullable(),
    missing: z.array(z.string()),
    sandbox: z.boolean(),
  }),
};

/** The installer's programs, each with the lock file that a Concorde has if it needs that one. */
const INSTALLER_PROGRAMS = [
  { program: 'uv', lock: 'uv.lock', remedy: 'run `pip install uv`' },
  { program: 'npm', lock: 'src/concorde/distribution/pi_runtime/package-lock.json', remedy: 'install Node with it' },
];

export const INSTALLER_LOCKS = INSTALLER_PROGRAMS.map(({ lock }) => lock);

const missingForInstaller = (root: string, env: Environment): string[] =>
  INSTALLER_PROGRAMS.filter(({ program, lock }) => exists(join(root, lock)) && findProgram(program, env) === null).map(
    ({ program, remedy }) => `${program} is not on the PATH, and the installer needs it; ${remedy}`,
  );

interface PlannedWorkers {
  workers: JsonObject;
  operations: string[];
  /** Null while Concorde is still to be installed. */
  project: string | null;
}

async function warnOfClaudeWorkers(needs: { sandbox: boolean; notRoot: boolean }, env: Environment): Promise<void> {
  const doubts = [
    needs.sandbox && (await problemOfSandbox(env)),
    needs.sandbox && findProgram('socat', env) === null && 'their sandbox needs socat, which is not on the PATH',
    needs.notRoot && process.getuid?.() === 0 && 'they skip permissions, which Claude Code refuses to root',
  ];
  for (const doubt of doubts) if (doubt) warn(`Workers on Claude Code will probably fail: ${doubt}.`);
}

/** Returns the backends that the work uses, or null if Concorde did not say. */
export async function requirePrograms(
  concorde: Concorde,
  work: PlannedWorkers,
  env: Environment,
): Promise<string[] | null> {
  const needs = await ask(concorde, PROGRAMS, work, env);
  if (needs?.claude) await warnOfClaudeWorkers(needs.claude, env);
  const problems = await Promise.all([
    needs?.pi ? problemOfPi(needs.pi, env) : null,
    needs?.backends.includes('claude') ? problemOfClaude(env) : null,
    needs?.sandbox ? problemOfSandbox(env) : null,
  ]);
  const missing = [
    ...(work.project === null ? missingForInstaller(concorde.root, env) : []),
    ...(needs?.missing ?? []),
    ...problems.filter((problem) => problem !== null),
  ];
  if (missing.length === 0) return needs?.backends ?? null;
  const detail = `Concorde's workers could not run on this machine: ${missing.join('. Also, ')}.`;
  throw new E2eError('prerequisite_missing', detail, { missing });
}

/** Asks the Concorde that is installed in a project, for the configuration that one of its worktrees has. */
export async function requireProgramsIn(
  { project, worktree }: { project: string; worktree: string },
  operations: string[],
  env: Environment,
): Promise<void> {
  const root = join(project, FRAMEWORK);
  const workers = parseObject(textAt(workersFile(worktree)) ?? '');
  const unreadable = !exists(root) ? root : workers === null ? workersFile(worktree) : null;
  if (unreadable) warn(`${unreadable} cannot be read, so the programs that workers need are unchecked.`);
  else await requirePrograms({ root }, { workers: workers ?? {}, operations, project }, env);
}

/** For work that may or may not launch a worker. */
export async function warnOfMissing(check: Promise<unknown>): Promise<void> {
  try {
    await check;
  } catch (error) {
    if (!(error instanceof E2eError) || error.body.code !== 'prerequisite_missing') throw error;
    warn(`${error.message} This goes on, since the session may need no worker.`);
  }
}

export const launcherMissing = (place: string): E2eError =>
  new E2eError(
    'launcher_missing',
    `${place} has no ${LAUNCHER}, so no command of Concorde's can run in the task. An ignore rule may have kept it out ` +
      'of the commit. Prepare the project anew, or commit it with `git add -f`.',
  );
