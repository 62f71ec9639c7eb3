// The beginning and the end of a task. After a lost process, Concorde's record of the task says what is left to do.
import { isDeepStrictEqual } from 'node:util';
import { CHECKS_TASK } from '../../adapters/concorde/checks.js';
import { launcherMissing, REPAIR_OPERATIONS, requireProgramsIn } from '../../adapters/concorde/prerequisites.js';
import { ADOPTION_TASK, concordeFailed, LAUNCHER, launcherOf } from '../../adapters/concorde/project.js';
import { runsOfTask } from '../../adapters/concorde/run-store.js';
import { openTaskCommand } from '../../adapters/concorde/setup.js';
import {
  closeCommand,
  hasEnded,
  isEnding,
  mergeCommand,
  NOT_RESUMABLE,
  printedTask,
  REPAIR_GOAL,
  refusalIn,
  showTask,
  type Task,
} from '../../adapters/concorde/tasks.js';
import { entriesOf, git, requireIdentity } from '../../adapters/git/git.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { firstOf } from '../../domain/common/text.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { found, type Poll } from '../../domain/protocol/protocol.js';
import { closingNote } from '../../domain/repair/repair.js';
import type { Execution } from '../../engine/executions/execution.js';
import { jobOf } from '../../engine/jobs/start.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { readText } from '../../system/files/json.js';
import { exists } from '../../system/files/paths.js';
import { again, pollCommand } from './command.js';
import { findRepair, repairOf, saveRepair } from './state.js';

/** The open task of this name, if an earlier repair of the same Modules opened it. */
async function ownTask(
  { project, task, modules }: RequestOf<'repair-specs'>,
  caller: Environment,
): Promise<Task | null> {
  const shown = await showTask(project, task, caller);
  return shown &&
    !hasEnded(project, task, shown) &&
    shown.goal === REPAIR_GOAL &&
    isDeepStrictEqual(shown.modules, modules)
    ? shown
    : null;
}

/** Refuses, before anything is paid for, what would stop a worker, or the merge at the end. */
export async function admitRepair(request: RequestOf<'repair-specs'>, caller: Environment): Promise<void> {
  const { project } = request;
  await requireIdentity(caller, project);
  const changes = entriesOf(await git(['--no-optional-locks', 'status', '--porcelain'], project, caller), '\n');
  if (changes.length > 0) {
    if (isEnding(await ownTask(request, caller))) return;
    const detail = `${project} has uncommitted changes (${firstOf(changes)}), so the repair could not be merged. Commit or remove them.`;
    throw new E2eError('project_dirty', detail);
  }
  // The task's worktree is made from the last commit.
  const isIgnored = exists(launcherOf(project)) && (await git(['ls-files', '--', LAUNCHER], project, caller)) === '';
  if (isIgnored) throw launcherMissing(`The last commit of ${project}`);
  await requireProgramsIn({ project, worktree: project }, REPAIR_OPERATIONS, caller);
}

export async function openRepairTask(
  execution: Execution,
  { attempt }: { attempt: number },
  watch: Watch,
): Promise<Poll<'done' | 'again'>> {
  if (findRepair(execution)) return found('done');
  const request = execution.request('repair-specs');
  const { project, task, modules } = request;
  execution.report({ step: 'Open the task' });
  const job = jobOf(execution, `task-open-${attempt}`);
  let opened = job.keeper() === null ? await ownTask(request, execution.environment()) : null;
  if (opened === null) {
    const argv = openTaskCommand(project, task, REPAIR_GOAL, modules);
    const ran = await pollCommand(execution, job, { argv, cwd: project }, watch);
    if (ran === null) return { pending: true };
    if (ran === 'lost') return found(again(execution, 'task-open'));
    if (ran.status !== 0) throw concordeFailed(ran);
    opened = printedTask(ran);
  }
  const inherited = runsOfTask(project, task).map(({ id }) => id);
  saveRepair(execution, { worktree: opened.worktree, baseCommit: opened.base_commit, inherited, steps: [] });
  return found('done');
}

export async function endTask(
  execution: Execution,
  { how, attempt, ofChecks }: { how: 'merge' | 'close'; attempt: number; ofChecks?: boolean },
  watch: Watch,
): Promise<Poll<'done' | 'again'>> {
  const request = execution.request('repair-specs', 'case run');
  const { project } = request;
  const task = request.command === 'repair-specs' ? request.task : ofChecks ? CHECKS_TASK : ADOPTION_TASK;
  const step = `${ofChecks ? 'checks' : 'task'}-${how}`;
  execution.report({ step: `${how === 'merge' ? 'Merge' : 'Close'} the task ${task}` });
  const job = jobOf(execution, `${step}-${attempt}`);
  const shown = job.keeper() === null ? await showTask(project, task, execution.environment()) : null;
  if (attempt > 1 && shown && hasEnded(project, task, shown)) return found('done');
  const lastRefusal = refusalIn(readText(jobOf(execution, `${step}-${attempt - 1}`).file('stdout')) ?? '');
  const argv =
    how === 'merge'
      ? mergeCommand(project, task, shown, lastRefusal)
      : closeCommand(
          project,
          task,
          ofChecks ? 'No check could be configured.' : closingNote(repairOf(execution).steps),
        );
  const ran = await pollCommand(execution, job, { argv, cwd: project }, watch);
  if (ran === null) return { pending: true };
  if (ran === 'lost') return found(again(execution, step));
  if (ran.status !== 0 && refusalIn(ran.stdout) !== NOT_RESUMABLE) throw concordeFailed(ran);
  return found(ran.status !== 0 || lastRefusal === NOT_RESUMABLE ? 'again' : 'done');
}
