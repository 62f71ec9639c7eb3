// Puts a checkout's Concorde into a project that has one, and leaves the project's tasks and their steps as they are.
import { whyStale } from '../../adapters/concorde/checkout.js';
import {
  INSTALLED_FOLDERS,
  PROTOCOL,
  parseReceipt,
  RECEIPT,
  type Receipt,
} from '../../adapters/concorde/installation.js';
import { concordeFailed } from '../../adapters/concorde/project.js';
import { BUILD_COMMAND, installCommand } from '../../adapters/concorde/setup.js';
import {
  askGit,
  asOptions,
  entriesOf,
  forGit,
  git,
  OUR_COMMITS,
  removeStaleLocks,
  tryGit,
} from '../../adapters/git/git.js';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import type { Answer } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Argv } from '../../domain/protocol/job.js';
import type { Execution } from '../../engine/executions/execution.js';
import { jobsOf } from '../../engine/jobs/start.js';
import { writeRecord } from '../../system/files/json.js';
import { tryCommand } from '../../system/processes/command.js';
import { commandFailed } from '../../system/processes/failure.js';
import { admitScript } from './admit.js';
import { receiptOf, WARNINGS_FILE } from './old-copy.js';

export const REINSTALL_SUBJECT = 'Reinstall Concorde';

const STEP_SECONDS = 3000;
const AS_US = [...asOptions(OUR_COMMITS), '--literal-pathspecs'];

export function admitReinstall(project: string): void {
  if (receiptOf(project)?.mode === 'develop')
    throw new E2eError(
      'invalid_input',
      `${project} is a scenario's project, and --reinstall would remove its fault. Prepare the scenario anew.`,
    );
}

async function runStep(step: string, argv: Argv, cwd: string, caller: Environment): Promise<void> {
  const ran = await tryCommand(argv, { cwd, env: forGit(caller), timeoutSeconds: STEP_SECONDS });
  if (ran.status === 0) return;
  const { body } = concordeFailed(ran);
  if (body.concorde_code !== 'concorde_busy') throw E2eError.relay({ ...body, step });
  throw new E2eError(
    'workspace_busy',
    `${body.detail} Wait for those runs; \`concorde-e2e watch --follow\` shows them.`,
  );
}

export async function buildIfStale(checkout: string, caller: Environment): Promise<void> {
  if (await whyStale(checkout, caller)) await runStep('build', BUILD_COMMAND, checkout, caller);
}

const pathsOf = (receipt: Receipt | null): string[] =>
  [RECEIPT, ...(receipt?.files ?? []), ...(receipt?.amended ?? [])].filter(
    (path) => !INSTALLED_FOLDERS.some((folder) => path.startsWith(`${folder}/`)),
  );

/** Concorde merges a task only into a clean project. Returns the paths of the installation, old and new. */
async function commitInstallation(project: string, caller: Environment): Promise<string[]> {
  const before = pathsOf(parseReceipt(await askGit(['cat-file', 'blob', `HEAD:${RECEIPT}`], project, caller)));
  const added = pathsOf(receiptOf(project)).filter((path) => !before.includes(path));
  if (added.length > 0) await git([...AS_US, 'add', '-f', '--', ...added], project, caller);
  const paths = [...before, ...added];
  const changed = entriesOf(
    await git([...AS_US, 'diff', '-z', '--name-only', '--no-renames', 'HEAD', '--', ...paths], project, caller),
  );
  if (changed.length > 0)
    await git([...AS_US, 'commit', '-q', '-m', REINSTALL_SUBJECT, '--', ...changed], project, caller);
  return paths;
}

/** A task shares the project's framework, but has its own copy of the launcher, the skill and the workflows. Returns those that were old. */
async function updateTask(project: string, worktree: string, paths: string[], caller: Environment): Promise<string[]> {
  const head = await git(['rev-parse', 'HEAD'], project, caller);
  const diff = await git([...AS_US, 'diff', '-z', '--name-only', '--no-renames', `HEAD...${head}`], worktree, caller);
  const old = entriesOf(diff).filter((path) => path !== RECEIPT && paths.includes(path));
  if (old.length === 0) return old;
  const merged = await tryGit([...AS_US, 'merge', '-q', '--no-edit', head], worktree, caller);
  if (merged.status === 0) return old;
  await tryGit(['merge', '--abort'], worktree, caller);
  throw commandFailed(
    merged,
    "the new installation cannot be merged into the task. Commit or undo the task's own changes of those files",
  );
}

/** Each step is safe to repeat. */
export async function reinstall(execution: Execution, caller: Environment): Promise<Answer> {
  const { reinstall: checkout = '', worktree, ...request } = execution.request('run');
  const project = primaryRoot(request.project);
  if (jobsOf(execution).length > 1) removeStaleLocks(project);
  await buildIfStale(checkout, caller);
  await runStep('install', installCommand(checkout, project), checkout, caller);
  const updated = await updateTask(project, worktree, await commitInstallation(project, caller), caller);
  if (updated.some((path) => path.startsWith(`${PROTOCOL}/`)))
    writeRecord(execution.file(WARNINGS_FILE), [
      "Concorde's Protocol has changed, and the project is still bound to the old one. If Concorde refuses with protocol_mismatch, prepare the project anew.",
    ]);
  admitScript(execution.request('run'));
  return { value: {}, outcome: 'ready' };
}
