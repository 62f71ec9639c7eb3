// What each step of `prepare` runs, and how to tell whether one whose process was lost did its work.
import { rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isInitialized, printedObject, recordedWorktree, taskBranch } from '../../adapters/concorde/project.js';
import { applyCommand, installCommand, openTaskCommand, proposeCommand } from '../../adapters/concorde/setup.js';
import { workersFile } from '../../adapters/concorde/workers.js';
import { askGit, configure, hasIdentity, OUR_IDENTITY } from '../../adapters/git/git.js';
import { objectFormatFor } from '../../adapters/git/new-repository.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Argv } from '../../domain/protocol/job.js';
import type { CloneStep, PrepareStep, ProjectStep } from '../../domain/protocol/protocol.js';
import { writeRecord } from '../../system/files/json.js';
import { isDirectory } from '../../system/files/paths.js';
import type { CommandResult } from '../../system/processes/failure.js';
import { adoptedFiles } from './adoption.js';
import { noteFetched } from './directory.js';

export interface Step {
  argv: Argv;
  /** The project, unless another is given. */
  cwd?: string;
  /** Safe to repeat. */
  before?(): void | Promise<void>;
  after?(ran: CommandResult): void;
  /** Present for a step that is unsafe to repeat: whether the project shows its work. */
  isDone?(): boolean | Promise<boolean>;
}

const ADOPTION = 'Adopt Concorde';
export const ADOPTION_GOAL = 'Write Specs for the code as it stands, with the brownfield workflow';

const proposalFile = (project: string): string => join(dirname(project), `.${basename(project)}-proposal.json`);

export function removeProposal(project: string): void {
  if (isDirectory(dirname(project))) rmSync(proposalFile(project), { force: true });
}

type Source = Pick<RequestOf<'prepare'>, 'project' | 'repository' | 'revision' | 'url'>;
type Setup = Source & Pick<RequestOf<'prepare'>, 'checkout' | 'python' | 'workers'>;

/** From an empty directory to one revision as `main`, with no other commit. */
export function cloneSteps(request: Source, caller: Environment): Record<CloneStep, Step> {
  const { project } = request;
  const hasOrigin = async (): Promise<boolean> =>
    (await askGit(['config', '--local', 'remote.origin.url'], project, caller)) !== null;
  return {
    'git-init': { argv: ['git', 'init', '-q', objectFormatFor(request.revision)] },
    'git-remote': {
      argv: ['git', 'remote', 'add', 'origin', request.url ?? `https://github.com/${request.repository}.git`],
      isDone: hasOrigin,
    },
    fetch: {
      argv: ['git', 'fetch', '-q', '--depth', '1', 'origin', request.revision],
      after: () => noteFetched(project),
    },
    // With -f and -B it also finishes a checkout that was cut short.
    checkout: { argv: ['git', 'checkout', '-q', '-f', '-B', 'main', 'FETCH_HEAD'] },
  };
}

/** On to a project that has adopted Concorde. */
export function projectSteps(request: Setup, caller: Environment): Record<ProjectStep, Step> {
  const { project, checkout } = request;
  const list = join(project, '.git/concorde-e2e-adopted');
  return {
    ...cloneSteps(request, caller),
    install: { argv: installCommand(checkout, project), cwd: checkout },
    propose: {
      argv: proposeCommand(project, basename(project), request.python),
      after: (ran) => writeRecord(proposalFile(project), printedObject(ran, 'result')),
    },
    apply: { argv: applyCommand(project, proposalFile(project)), isDone: () => isInitialized(project) },
    stage: {
      argv: ['git', '--literal-pathspecs', 'add', '-A', '-f', `--pathspec-from-file=${list}`, '--pathspec-file-nul'],
      async before() {
        writeRecord(workersFile(project), request.workers);
        writeFileSync(list, (await adoptedFiles(project, caller)).join('\0'));
      },
      after: () => rmSync(list, { force: true }),
    },
    commit: {
      argv: ['git', 'commit', '-q', '-m', ADOPTION],
      // Only a scenario or a replay is prepared without one. The project's own Concorde commits too.
      before: async () => {
        if (!(await hasIdentity(caller))) await configure(OUR_IDENTITY, project, caller);
      },
      // The fetch was of one commit, so only ours can have a parent.
      isDone: async () => (await askGit(['rev-parse', '-q', '--verify', 'HEAD^'], project, caller)) !== null,
    },
  };
}

export function prepareSteps(request: RequestOf<'prepare'>, caller: Environment): Record<PrepareStep, Step> {
  const { project, task } = request;
  const branch = `refs/heads/${taskBranch(task)}`;
  return {
    ...projectSteps(request, caller),
    'task-open': {
      argv: openTaskCommand(project, task, ADOPTION_GOAL),
      after: (ran) => void printedObject(ran, 'record'),
      isDone: async () => {
        if (isDirectory(recordedWorktree(project, task) ?? '')) return true;
        if ((await askGit(['rev-parse', '-q', '--verify', branch], project, caller)) === null) return false;
        const known = `the branch ${taskBranch(task)} exists, but no task record names a worktree`;
        throw new E2eError(
          'step_lost',
          `The process of \`task open\` was lost part-way: ${known}. Remove ${project} and prepare it again.`,
        );
      },
    },
  };
}
