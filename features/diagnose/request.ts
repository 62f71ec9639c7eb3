// What is known of a failed headless run, and the driver run that repeats its failed step.
import { join } from 'node:path';
import * as z from 'zod';
import { ROOT_MODULE, taskWorktree } from '../../adapters/concorde/project.js';
import { taskWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import { E2eError } from '../../domain/common/errors.js';
import type { WorkflowStep } from '../../domain/concorde/workflow-run.js';
import { type Finding, failedSteps, type Report, reportSchema } from '../../domain/diagnosis/diagnosis.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { DEFAULT_LIMITS, type Limits } from '../../domain/session/limits.js';
import { outcomeSchema } from '../../domain/session/outcome.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord } from '../../system/files/json.js';
import { originOf } from '../session/continue.js';
import { runLog } from '../work/baseline.js';
import { findingAt } from './finding.js';

const sessionSchema = z.object({ execution: z.string().default(''), outcome: outcomeSchema.nullish() });

/** The result of the headless run itself, since a driver's may have been saved after it. */
function headlessReport(origin: Execution | null, last: string, saved: string | undefined): Report | null {
  const answer = origin?.id === last ? origin.result()?.answer : undefined;
  if (answer) return 'value' in answer ? reportSchema.parse(answer.value) : null;
  return saved === undefined ? null : readRecord(saved, reportSchema);
}

export const currentSteps = (project: string, task: string): WorkflowStep[] =>
  taskWorkflowRecord(project, task).steps.filter(({ superseded }) => !superseded);

export interface Subject {
  project: string;
  task: string;
  checkout: string;
  limits: Partial<Limits>;
}

/** In the execution's folder: what the headless run's error chain showed, before the rerun superseded its step. */
export const FINDING_FILE = 'finding.json';

export interface DiagnosisPlan {
  request: RequestOf<'diagnose'>;
  finding: Finding | null;
}

export function planDiagnosis(home: string, { project, task, checkout, limits: given }: Subject): DiagnosisPlan {
  const worktree = taskWorktree(project, task);
  const session = readRecord(join(runLog({ project, task, via: 'claude' }), 'session.json'), sessionSchema);
  if (session === null)
    throw new E2eError('no_session', `The task ${task} of ${project} has had no headless run. Start one with \`run\`.`);
  const origin = originOf(home, session.execution);
  const original = origin?.request('run');
  const report = headlessReport(origin, session.execution, taskWorkflowRecord(project, task).reports.at(-1));
  const [failure] = report ? failedSteps(report) : [];
  const outcome = session.outcome ?? null;
  if (
    report &&
    !failure &&
    ['ok', 'awaiting_decision'].includes(report.status) &&
    outcome?.status !== 'unjudged' &&
    outcome?.status !== 'failed'
  )
    throw new E2eError(
      'nothing_failed',
      `The last workflow result of the task ${task} is ${report.status}, with no failed step.`,
    );

  // Under another label, or none, a step would count as a new one.
  const labels = currentSteps(project, task)
    .map(({ key }) => key.split('#'))
    .filter((parts) => parts.length === 2);
  const args = {
    module: original?.args.module ?? ROOT_MODULE,
    mode: original?.args.mode ?? report?.mode ?? 'no-ask',
    retry: failure ? [failure.key] : [],
    restart: { ...Object.fromEntries(labels), ...original?.args.restart },
  };
  const limits = { ...DEFAULT_LIMITS, ...given };
  const request: DiagnosisPlan['request'] = {
    command: 'diagnose',
    project,
    step: failure?.key ?? null,
    headless: { status: report?.status ?? null, step_status: failure?.status ?? null, outcome },
    taken: currentSteps(project, task).length,
    rerun: {
      command: 'run',
      project,
      via: 'driver',
      checkout,
      workflow: original?.workflow ?? 'brownfield',
      task,
      worktree,
      args,
      limits,
    },
  };
  return { request, finding: failure ? findingAt(project, task, failure) : null };
}

/** A retry supersedes its step and every step recorded after it. */
export function stepsPaidAgain({ project, step, rerun }: RequestOf<'diagnose'>): string[] {
  const keys = currentSteps(project, rerun.task).map(({ key }) => key);
  const from = keys.findIndex((key) => key.split('#')[0] === step);
  return from < 0 ? [] : keys.slice(from);
}
