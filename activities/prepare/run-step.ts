import { join } from 'node:path';
import { E2eError } from '../../domain/errors.js';
import { isObject, parseObject, textOrNull } from '../../domain/json.js';
import {
  found,
  type Look,
  MOST_LOSSES,
  PREPARE_STEPS,
  type PrepareStep,
  SCENARIO_STEPS,
  type ScenarioStep,
} from '../../domain/protocol.js';
import { concordeFailed, launcherOf, recordedWorktree } from '../concorde/project.js';
import { enabledModels } from '../concorde/workers.js';
import { scenarioSteps } from '../dogfood/steps.js';
import type { Execution } from '../executions/execution.js';
import { ROOM_TO_BEGIN, requireRoom } from '../files/disk.js';
import { readText } from '../files/json.js';
import { readExcerpt } from '../files/paths.js';
import { askGit, GIT_ENVIRONMENT, git, removeStaleLocks } from '../git/git.js';
import { makesRepository, newRepositoryEnvironment } from '../git/new-repository.js';
import { type JobPlan, jobOf, jobsOf, lookAtJob } from '../jobs/start.js';
import type { Watch } from '../jobs/watcher.js';
import { commandFailed, couldNotStart, type Ran } from '../processes/failure.js';
import { ignoreWarnings } from './adoption.js';
import { awaitsFetch } from './directory.js';
import { cloneSteps, prepareSteps, removeProposal, type Step } from './steps.js';
import { noteStopped } from './stopped.js';

const STEP_SECONDS = 3600;
/** The network is ours to try again. Any other step's failure is the finding. */
const FETCH_ATTEMPTS = 3;

interface StepInput {
  step: PrepareStep | ScenarioStep;
  attempt: number;
}

/** A program that ran out of space may have removed what it wrote, and then only its words show it. */
function requireRoomAfter(ran: Ran, project: string, step: string): void {
  const { detail, ...output } = concordeFailed(ran).body;
  const extras = { ...output, code: 'disk_full', step };
  requireRoom(project, ROOM_TO_BEGIN, 'try again', extras);
  if (/No space left on device|Disk quota exceeded|ENOSPC/.test(ran.stdout + ran.stderr))
    throw new E2eError('disk_full', `A disk filled up. Free some space, then try again. ${detail}`, extras);
}

/** A program that ran and failed is the finding, unless it failed for want of the network, a build or a program. */
function isFinding({ body: { code, status, step, concorde_code } }: E2eError): boolean {
  const isWanting = step === 'fetch' || /^stale_build$|_missing$/.test(String(concorde_code));
  return code === 'command_failed' && Number(status) > 0 && !isWanting;
}

export async function runPrepareStep(
  execution: Execution,
  input: StepInput,
  watch: Watch,
): Promise<Look<'done' | 'again'>> {
  try {
    return await lookAtStep(execution, input, watch);
  } catch (error) {
    const request = execution.request('prepare', 'dogfood prepare', 'clone');
    if (!(error instanceof E2eError) || isFinding(error)) throw error;
    if (request.command === 'dogfood prepare') noteStopped(request.directory);
    else if (!awaitsFetch(request)) noteStopped(request.project);
    throw error;
  }
}

async function lookAtStep(
  execution: Execution,
  { step: name, attempt }: StepInput,
  watch: Watch,
): Promise<Look<'done' | 'again'>> {
  const request = execution.request('prepare', 'dogfood prepare', 'clone');
  const caller = execution.environment();
  const steps: Partial<Record<typeof name, Step | null>> =
    request.command === 'prepare'
      ? prepareSteps(request, caller)
      : request.command === 'clone'
        ? cloneSteps(request, caller)
        : scenarioSteps(request, caller);
  const step = steps[name];
  if (step === undefined) throw new Error(`${request.command} has no step ${name}`);
  const doing = { ...PREPARE_STEPS, ...SCENARIO_STEPS }[name];
  if (step === null) return found('done');
  const { argv, cwd = request.project } = step;
  const job = jobOf(execution, `${name}-${attempt}`);
  execution.report({ step: `${doing}${attempt > 1 ? ` (attempt ${attempt})` : ''}` });
  // An earlier `prepare` of this directory may have got as far as the fetch.
  if (name === 'git-remote' && job.keeper() === null && (await step.isDone?.())) return found('done');

  if (job.spec() === null) await step.before?.();
  const plan = (): JobPlan => {
    const template = makesRepository(argv.slice(1)) && argv[0] === 'git' && join(execution.scratch, 'git-template');
    const env = { ...GIT_ENVIRONMENT, ...(template && newRepositoryEnvironment(template, cwd)) };
    return { argv, cwd, env, deadlineSeconds: STEP_SECONDS };
  };
  const end = await lookAtJob(execution, job, plan, watch);
  if (end === null) return { pending: true };
  if (end.state === 'lost') {
    // Never in the checkout, where the installer starts.
    removeStaleLocks(name === 'install' ? request.project : cwd);
    if (await step.isDone?.()) return found('done');
    if (attempt <= MOST_LOSSES) return found('again');
    const detail = `The step "${doing}" lost its process ${attempt} times. Find what kills it, then prepare ${request.project} anew.`;
    throw new E2eError('step_lost', detail);
  }

  const { status, refusal, stopped } = end.exit;
  if (status === null) {
    // The installer should have left Concorde's launcher. Any other program is the machine's.
    const isConcordes = argv[0] === launcherOf(request.project);
    throw E2eError.relay({ ...couldNotStart(argv, cwd, refusal ?? '').body, ...(isConcordes && { step: name }) });
  }
  const ran = {
    argv,
    cwd,
    status,
    stdout: readText(job.file('stdout')) ?? '',
    stderr: readExcerpt(job.file('stderr')),
  };
  if (stopped === 'deadline') throw commandFailed(ran, `it was stopped after ${STEP_SECONDS} seconds`);
  if (status !== 0) requireRoomAfter(ran, request.project, name);
  if (status !== 0 && name === 'fetch' && attempt < FETCH_ATTEMPTS) return found('again');
  if (status !== 0) throw E2eError.relay({ ...concordeFailed(ran).body, step: name });
  step.after?.(ran);
  if (name === 'apply') removeProposal(execution);
  return found('done');
}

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
    return execution.saveAnswer({ value: { project, repository, revision, commit }, outcome: 'prepared' });
  const { task, workers, checkout } = request;
  const [warnings, concordeCommit, changes] = await Promise.all([
    ignoreWarnings(project, caller),
    askGit(['rev-parse', 'HEAD'], checkout, caller),
    askGit(['--no-optional-locks', 'status', '--porcelain'], checkout, caller),
  ]);
  const value = {
    project,
    repository,
    revision,
    task,
    worktree: openedWorktree(execution, project, task),
    worker_models: enabledModels(workers),
    commit,
    concorde_commit: concordeCommit,
    concorde_dirty: changes === null ? null : changes !== '',
    warnings,
  };
  execution.saveNotes(warnings);
  execution.saveAnswer({ value, outcome: 'prepared' });
}
