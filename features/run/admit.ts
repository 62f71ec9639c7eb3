import { existsSync } from 'node:fs';
import { sessionVariables } from '../../adapters/claude/user-config.js';
import { driverOf } from '../../adapters/concorde/checkout.js';
import { launcherMissing, operationsOf, requireProgramsIn } from '../../adapters/concorde/prerequisites.js';
import { launcherOf, runStoreOf, workflowScript } from '../../adapters/concorde/project.js';
import { taskWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { unknownKeys } from '../../domain/concorde/workflow-run.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { readText } from '../../system/files/json.js';
import { requireProgram } from '../../system/processes/programs.js';

/** Refuses a workflow, or a step of it, that the project does not have. */
export function admitScript({ via, project, worktree, workflow, task, args }: RequestOf<'run'>): void {
  const file = workflowScript(via, project, worktree, workflow);
  const script = readText(file);
  if (script === null) {
    throw new E2eError(
      'script_missing',
      `${file} does not exist. Check --workflow, or install Concorde in the project again.`,
    );
  }
  const { steps } = taskWorkflowRecord(project, task);
  const unknown = unknownKeys([...args.retry, ...Object.keys(args.restart)], steps, script);
  if (unknown.length > 0) {
    const known = [...new Set(steps.map(({ key }) => key))].join(', ');
    const detail = `The workflow has no step ${unknown.join(', ')}, so --retry or --restart would do nothing. Its steps so far: ${known || 'none'}.`;
    throw new E2eError('unknown_step', detail, { known });
  }
}

/** Refuses a run that could not work, before anything is paid for. */
export async function admitRun(request: RequestOf<'run'>, environment: Environment): Promise<void> {
  const { via, worktree, workflow, checkout, reinstall } = request;
  if (!existsSync(launcherOf(worktree))) throw launcherMissing(`The worktree ${worktree}`);
  // A reinstall may bring the script, and checks it then.
  if (reinstall === undefined) admitScript(request);
  if (checkout !== null && !existsSync(driverOf(checkout))) {
    throw new E2eError(
      'script_missing',
      `The driver ${driverOf(checkout)} does not exist. Name a whole checkout with --checkout.`,
    );
  }
  if (via === 'claude') runStoreOf(worktree);
  requireProgram(via === 'claude' ? 'claude' : 'node', worktree, environment);
  await requireProgramsIn(
    request,
    operationsOf(workflow),
    via === 'claude' ? sessionVariables(environment) : environment,
  );
}
