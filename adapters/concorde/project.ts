// The files and command lines of a project in which Concorde is installed.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { E2eError, excerpt } from '../../domain/common/errors.js';
import { isObject, type JsonObject, parseObject, textOrNull } from '../../domain/common/json.js';
import { linkOf } from '../../domain/concorde/error-chain.js';
import { readText } from '../../system/files/json.js';
import { isDirectory } from '../../system/files/paths.js';
import { type CommandResult, commandFailed, commandLine } from '../../system/processes/failure.js';

export const LAUNCHER = '.concorde/bin/concorde';
export const ROOT_MODULE = 'module.project';
export const ADOPTION_TASK = 'adopt';
const TASK_ID = /^[a-z0-9][a-z0-9-]{0,47}$/;
export const MODULE_ID = /^[A-Za-z][\w.-]*$/;
export const STEP_KEY = /^[a-z][a-z0-9_:.-]*$/;
export const RESTART_LABEL = /^[a-z0-9-]+$/;

export function requireTaskId(task: string): void {
  if (TASK_ID.test(task)) return;
  const rule = 'at most 48 lower-case letters, digits and hyphens, not starting with a hyphen';
  throw new E2eError('invalid_task_id', `--task must be ${rule}; got "${task}".`);
}

export const launcherOf = (root: string): string => join(root, LAUNCHER);

export const taskFolder = (project: string, task: string): string => join(project, '.concorde/tasks', task);

export const taskBranch = (task: string): string => `concorde/${task}`;

/** The interpreter that `init` was given. */
export const configuredPython = (project: string): string | null =>
  textOrNull(parseObject(readText(join(project, '.concorde/config.json')) ?? '')?.python);

export const isInitialized = (project: string): boolean =>
  ['.concorde/config.json', '.concorde/specs.json', 'specs/project/module.md'].every((file) =>
    existsSync(join(project, file)),
  );

/** The `.concorde` that holds the runs started in a directory: the one that its binding names, else its own. */
export function runStoreOf(directory: string): string {
  const file = join(directory, '.concorde/workspace.json');
  const text = readText(file);
  if (text === null) return join(directory, '.concorde');
  const runStore = textOrNull(parseObject(text)?.concorde);
  if (runStore) return runStore;
  const detail = `${file} is no JSON object with a text \`concorde\`, so the runs of this worktree cannot be found. Open the task anew.`;
  throw new E2eError('binding_invalid', detail, { file });
}

export const recordedWorktree = (project: string, task: string): string | null =>
  TASK_ID.test(task)
    ? textOrNull(parseObject(readText(join(taskFolder(project, task), 'task.json')) ?? '')?.worktree)
    : null;

export function taskWorktree(project: string, task: string): string {
  const worktree = recordedWorktree(project, task);
  if (worktree && isDirectory(worktree)) return worktree;
  if (!isDirectory(join(project, '.concorde/tasks'))) {
    const what = isDirectory(project) ? 'has no task, so it was not prepared to the end' : 'is no directory';
    throw new E2eError('no_task', `${project} ${what}. Give the path of a project, as \`prepare\` prints it.`);
  }
  const why = worktree
    ? `its worktree ${worktree} is gone`
    : `${join(taskFolder(project, task), 'task.json')} names no worktree`;
  throw new E2eError('no_task', `${project} has no open task "${task}": ${why}. Name the task with --task.`);
}

/** The rendered script of a workflow: Claude Code finds it in the worktree, the driver in the installed framework. */
export function workflowScript(via: 'claude' | 'driver', project: string, worktree: string, workflow: string): string {
  const folder =
    via === 'claude'
      ? join(worktree, '.claude/workflows')
      : join(project, '.concorde/framework/generated/workflows/claude');
  return join(folder, `concorde-${workflow}.js`);
}

/** A failed command of Concorde's, with the code and detail of its refusal lifted out of its output. */
export function concordeFailed(ran: CommandResult): E2eError {
  const link = parseObject(ran.stdout)?.error;
  if (!isObject(link) || typeof link.code !== 'string') return commandFailed(ran);
  const said = textOrNull(link.detail) ?? textOrNull(link.message) ?? '';
  return commandFailed(ran, `Concorde refused with ${link.code}: ${said.slice(0, 1000)}`, {
    concorde_code: link.code,
    concorde_error: linkOf(link),
  });
}

export function printedObject(ran: CommandResult, field: string): JsonObject {
  const value = parseObject(ran.stdout)?.[field];
  if (isObject(value)) return value;
  const detail = `\`${commandLine(ran.argv)}\` in ${ran.cwd} printed no JSON object with a \`${field}\`. Has Concorde's output changed?`;
  throw new E2eError('unreadable_result', detail, { stdout: excerpt(ran.stdout), stderr: excerpt(ran.stderr) });
}
