import { recordedWorktree } from '../../adapters/concorde/project.js';
import { enabledModels } from '../../adapters/concorde/workers.js';
import { askGit, git } from '../../adapters/git/git.js';
import { E2eError } from '../../domain/common/errors.js';
import { isObject, parseObject, textOrNull } from '../../domain/common/json.js';
import type { Clone, PreparedProject } from '../../domain/results/project.js';
import type { Execution } from '../../engine/executions/execution.js';
import { jobsOf } from '../../engine/jobs/start.js';
import { readText } from '../../system/files/json.js';
import { ignoreWarnings } from './adoption.js';

/** From what `task open` printed, or, if its process was lost, from what it recorded. */
function openedWorktree(execution: Execution, project: string, task: string): string {
  const printed = jobsOf(execution)
    .filter((job) => job.marker.includes('/task-open-'))
    .map((job) => parseObject(readText(job.file('stdout')) ?? '')?.record)
    .findLast(isObject);
  const worktree = textOrNull(printed?.worktree) ?? recordedWorktree(project, task);
  if (worktree) return worktree;
  throw new E2eError(
    'unreadable_result',
    `\`task open\` named no worktree for "${task}". Has Concorde's output changed?`,
  );
}

export async function describeProject(execution: Execution): Promise<void> {
  const request = execution.request('prepare', 'clone');
  const { project, repository, revision } = request;
  const caller = execution.environment();
  const commit = await git(['rev-parse', 'FETCH_HEAD^{commit}'], project, caller);
  if (request.command === 'clone')
    return execution.saveAnswer({
      value: { project, repository, revision, commit } satisfies Clone,
      outcome: 'prepared',
    });
  const { task, workers, checkout } = request;
  const [warnings, concordeCommit, changes] = await Promise.all([
    ignoreWarnings(project, caller),
    askGit(['rev-parse', 'HEAD'], checkout, caller),
    askGit(['--no-optional-locks', 'status', '--porcelain'], checkout, caller),
  ]);
  const value: PreparedProject = {
    project,
    repository,
    revision,
    task,
    worktree: request.bare ? project : openedWorktree(execution, project, task),
    worker_models: enabledModels(workers),
    commit,
    concorde_commit: concordeCommit,
    concorde_dirty: changes === null ? null : changes !== '',
    warnings,
  };
  execution.saveNotes(warnings);
  execution.saveAnswer({ value, outcome: 'prepared' });
}
