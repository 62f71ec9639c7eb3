import { join } from 'node:path';
import { concordeFailed, launcherOf } from '../../adapters/concorde/project.js';
import { GIT_ENVIRONMENT, removeStaleLocks } from '../../adapters/git/git.js';
import { makesRepository, newRepositoryEnvironment } from '../../adapters/git/new-repository.js';
import { E2eError } from '../../domain/common/errors.js';
import {
  found,
  type Poll,
  PREPARE_STEPS,
  type PrepareStep,
  SCENARIO_STEPS,
  type ScenarioStep,
} from '../../domain/protocol/protocol.js';
import type { Execution } from '../../engine/executions/execution.js';
import { retryLostJob } from '../../engine/jobs/retry.js';
import { type JobPlan, jobOf, pollJob } from '../../engine/jobs/start.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { MIN_SPACE_TO_START, requireSpace } from '../../system/files/disk.js';
import { readText } from '../../system/files/json.js';
import { readExcerpt } from '../../system/files/paths.js';
import { type CommandResult, commandFailed, couldNotStart } from '../../system/processes/failure.js';
import { removeProposal, type Step } from './steps.js';

const STEP_SECONDS = 3600;
/** The network is ours to try again. Any other step's failure is the finding. */
const FETCH_ATTEMPTS = 3;

/** How one command makes its project. */
export interface Preparation {
  project: string;
  /** Null for a step that is not needed. */
  steps: Partial<Record<StepInput['step'], Step | null>>;
  /** Something that the user can mend has stopped it. */
  onStopped(): void;
}

export interface StepInput {
  step: PrepareStep | ScenarioStep;
  attempt: number;
}

/** A program that ran out of space may have removed what it wrote, and then only its words show it. */
function requireSpaceAfter(ran: CommandResult, project: string, step: string): void {
  const { detail, ...output } = concordeFailed(ran).body;
  const extras = { ...output, code: 'disk_full', step };
  requireSpace(project, MIN_SPACE_TO_START, 'try again', extras);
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
  preparation: Preparation,
  input: StepInput,
  watch: Watch,
): Promise<Poll<'done' | 'again'>> {
  try {
    return await pollStep(execution, preparation, input, watch);
  } catch (error) {
    if (error instanceof E2eError && !isFinding(error)) preparation.onStopped();
    throw error;
  }
}

async function pollStep(
  execution: Execution,
  { project, steps }: Preparation,
  { step: name, attempt }: StepInput,
  watch: Watch,
): Promise<Poll<'done' | 'again'>> {
  const step = steps[name];
  if (step === undefined) throw new Error(`${execution.id} has no step ${name}`);
  const doing = { ...PREPARE_STEPS, ...SCENARIO_STEPS }[name];
  if (step === null) return found('done');
  const { argv, cwd = project } = step;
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
  const end = await pollJob(execution, job, plan, watch);
  if (end === null) return { pending: true };
  if (end.state === 'lost') {
    // Never in the checkout, where the installer starts.
    removeStaleLocks(name === 'install' ? project : cwd);
    if (await step.isDone?.()) return found('done');
    return found(
      retryLostJob(attempt, (fate) => {
        throw new E2eError(
          'step_lost',
          `The step "${doing}" ${fate}. Find what kills it, then prepare ${project} anew.`,
        );
      }),
    );
  }

  const { status, refusal, stopped } = end.exit;
  if (status === null) {
    // The installer should have left Concorde's launcher. Any other program is the machine's.
    const isConcordes = argv[0] === launcherOf(project);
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
  if (status !== 0) requireSpaceAfter(ran, project, name);
  if (status !== 0 && name === 'fetch' && attempt < FETCH_ATTEMPTS) return found('again');
  if (status !== 0) throw E2eError.relay({ ...concordeFailed(ran).body, step: name });
  step.after?.(ran);
  if (name === 'apply') removeProposal(project);
  return found('done');
}
