import { runsOfTask } from '../../adapters/concorde/run-store.js';
import type { Answer } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import {
  diagnosisLines,
  diagnosisOf,
  type Evidence,
  findingSchema,
  type Report,
  reportSchema,
  rerunAt,
} from '../../domain/diagnosis/diagnosis.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Diagnosed } from '../../domain/results/workflow.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Part } from '../../engine/lifecycle/hooks.js';
import { readRecord } from '../../system/files/json.js';
import { findingAt } from './finding.js';
import { currentSteps, FINDING_FILE } from './request.js';

/** For a driver that ended without a report. */
function recordedSteps(project: string, task: string): Report['steps'] {
  const runs = runsOfTask(project, task);
  return currentSteps(project, task).map(({ key, run }) => ({
    key,
    run_id: run,
    status: runs.find(({ id }) => id === run)?.status ?? 'lost',
  }));
}

function driverEvidence(
  answer: Answer,
  { project, rerun, step, taken }: RequestOf<'diagnose'>,
): Pick<Evidence, 'driverFailure' | 'driver' | 'otherFailures'> {
  // Our own limit, or a lost process, points to no side.
  if ('error' in answer && (answer.error.stopped || !['run_failed', 'no_result'].includes(answer.error.code)))
    throw E2eError.relay(answer.error);
  const report =
    'value' in answer
      ? reportSchema.parse(answer.value)
      : { status: 'failed', steps: recordedSteps(project, rerun.task), problems: [] };
  const { failure, ...rest } = rerunAt(report, { step, taken }, 'error' in answer ? answer.error.detail : undefined);
  return { ...rest, driver: failure ? findingAt(project, rerun.task, failure) : null };
}

export function diagnoseParts(execution: Execution): Record<string, Part> {
  const request = execution.request('diagnose');
  const { project, step, headless, rerun } = request;
  const take = (answer: Answer): boolean => {
    const evidence = {
      step,
      stepStatus: headless.step_status,
      outcome: headless.outcome,
      headless: readRecord(execution.file(FINDING_FILE), findingSchema),
      ...driverEvidence(answer, request),
    };
    const diagnosis = diagnosisOf(evidence);
    const driver = 'value' in answer ? answer.value : answer;
    execution.saveNotes(diagnosisLines(diagnosis));
    execution.saveAnswer({
      value: { project, task: rerun.task, step, ...diagnosis, headless, driver } satisfies Diagnosed,
      outcome: diagnosis.side,
    });
    return true;
  };
  return { rerun: { doing: 'Rerun', request: () => rerun, take } };
}
