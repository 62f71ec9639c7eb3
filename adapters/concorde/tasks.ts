// Concorde's commands for a task's life, and for the runs that repair Specs.
import { join } from 'node:path';
import * as z from 'zod';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { isObject, parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Argv } from '../../domain/protocol/job.js';
import type { RepairRun } from '../../domain/protocol/protocol.js';
import { readRecord } from '../../system/files/json.js';
import { isDirectory, modifiedAt, namesIn, textAt } from '../../system/files/paths.js';
import { tryCommand } from '../../system/processes/command.js';
import { type CommandResult, commandLine } from '../../system/processes/failure.js';
import { forGit } from '../git/git.js';
import { concordeFailed, launcherOf, printedObject, taskFolder } from './project.js';

/** It also tells a task that a repair opened from any other. */
export const REPAIR_GOAL = "Mend what review finds in the adopted Specs, ahead of the work on the case's issue";

const REPAIR_INTENT = [
  "Fix each blocking finding of the panel that is this run's input, in the documents of the named Modules.",
  'These Specs describe code that exists already and that you cannot see.',
  'Edit the Specs, and never the code.',
  'Go no further than the findings and the present Specs support.',
  'Where a fix needs a fact about the code that nobody has stated, or a choice of intended behaviour,',
  'record an open question instead of a promise.',
].join(' ');

/** The name under which Concorde records a run. */
export const recordedName = (run: RepairRun): string => (run === 'spec_panel_again' ? 'spec_panel' : run);

export const isPaid = (run: RepairRun): boolean => run !== 'task-validation' && run !== 'delivery';

export function repairCommand(project: string, run: RepairRun, modules: string[], review: string): Argv {
  if (!isPaid(run)) return [launcherOf(project), run];
  const input = run === 'specify' ? ['--input', review, '--intent', REPAIR_INTENT] : [];
  return [launcherOf(project), 'run', recordedName(run), '--modules', modules.join(','), ...input];
}

const taskSchema = z.object({
  goal: z.string().optional(),
  modules: z.array(z.string()).default([]),
  worktree: z.string(),
  base_commit: z.string().default(''),
  state: z.string().default('open'),
  closed: z.object({ outcome: z.string() }).nullable().catch(null),
});
export type Task = z.infer<typeof taskSchema>;

const isClosed = ({ state }: Task): boolean => state === 'closed' || state === 'failed';

/** Moving a task's folder to the history is the last thing that its end does. */
export const hasEnded = (project: string, id: string, task: Task): boolean =>
  isClosed(task) && !isDirectory(taskFolder(project, id));

/** A merge or a close was cut short, and Concorde takes no run until it is finished. */
export const isEnding = (task: Task | null): boolean => task !== null && (task.state === 'merging' || isClosed(task));

/** The command that brings a merge further from where it stands. One that had made no commit can only be undone. */
export function mergeCommand(project: string, id: string, task: Task | null, lastRefusal: unknown): Argv {
  if (task && isClosed(task)) return [launcherOf(project), 'task', 'close', id, '--merged'];
  const flags = task?.state !== 'merging' ? [] : [lastRefusal === NOT_RESUMABLE ? '--abort' : '--resume'];
  return [launcherOf(project), 'task', 'merge', id, ...flags];
}

export const NOT_RESUMABLE = 'not_resumable';

export const closeCommand = (project: string, task: string, note: string): Argv => [
  launcherOf(project),
  ...['task', 'close', task, '--completed', '--note', note],
];

export function refusalIn(stdout: string): unknown {
  const link = parseObject(stdout)?.error;
  return isObject(link) ? link.code : undefined;
}

export function printedTask(ran: CommandResult): Task {
  const task = taskSchema.safeParse(printedObject(ran, 'record')).data;
  if (task) return task;
  const detail = `\`${commandLine(ran.argv)}\` in ${ran.cwd} printed a record that names no worktree. Has Concorde's output changed?`;
  throw new E2eError('unreadable_result', detail);
}

/** Null if there is no such task, open or ended. */
export async function showTask(project: string, task: string, caller: Environment): Promise<Task | null> {
  const ran = await tryCommand([launcherOf(project), 'task', 'show', task], { cwd: project, env: forGit(caller) });
  if (ran.status === 0) return printedTask(ran);
  if (refusalIn(ran.stdout) === 'unknown_task') return null;
  throw concordeFailed(ran);
}

const registrySchema = z.object({ modules: z.array(z.object({ id: z.string() })).min(1) });

export function registeredModules(project: string): string[] {
  const file = join(project, '.concorde/specs.json');
  let why = `${file} does not exist.`;
  try {
    const registry = readRecord(file, registrySchema);
    if (registry) return registry.modules.map(({ id }) => id);
  } catch (error) {
    why = messageOf(error);
  }
  throw new E2eError('record_invalid', `${why} Give a project that has adopted Concorde, or pass --modules.`, { file });
}

/** From their records, oldest first. */
export const openTasks = (project: string): (Task & { id: string })[] =>
  namesIn(taskFolder(project, ''))
    .flatMap((id) => {
      const task = taskSchema.safeParse(parseObject(textAt(join(taskFolder(project, id), 'task.json')) ?? '')).data;
      return task && !isClosed(task) && isDirectory(task.worktree) ? { ...task, id } : [];
    })
    .sort((a, b) => (modifiedAt(join(a.worktree, '.git')) ?? 0) - (modifiedAt(join(b.worktree, '.git')) ?? 0));
