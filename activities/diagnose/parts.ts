import { CAVEAT, diagnosisOf, type Report, reportSchema } from '../../domain/diagnosis.js';
import { E2eError } from '../../domain/errors.js';
import type { Answer } from '../../domain/execution.js';
import type { RequestOf } from '../../domain/request.js';
import { withoutLabel } from '../../domain/workflow-run.js';
import { runsOfTask } from '../concorde/run-store.js';
import type { Execution } from '../executions/execution.js';
import type { Part } from '../executions/parts.js';
import { currentSteps } from './request.js';

/** For a driver that ended without a report. */
function recordedSteps(project: string, task: string): Report['steps'] {
  const runs = runsOfTask(project, task);
  return currentSteps(project, task).map(({ key, run }) => ({
    key,
    status: runs.find(({ id }) => id === run)?.status ?? 'lost',
  }));
}

function driverFailure(answer: Answer, { project, rerun, step, taken }: RequestOf<'diagnose'>): string | null {
  // Our own limit, or a lost process, points to no side.
  if ('error' in answer && (answer.error.stopped || !['run_failed', 'no_result'].includes(answer.error.code)))
    throw E2eError.relay(answer.error);
  const steps = 'value' in answer ? reportSchema.parse(answer.value).steps : recordedSteps(project, rerun.task);
  // Where no step was named, the headless run failed at the first one that it did not take.
  const reached =
    step === null ? steps.slice(0, taken + 1).at(-1) : steps.find(({ key }) => withoutLabel(key) === step);
  if (reached === undefined) return 'error' in answer ? answer.error.detail : 'the workflow ended before it';
  return reached.status === 'ok' ? null : `${reached.key} ended ${reached.status}`;
}

export function diagnoseParts(execution: Execution): Record<string, Part> {
  const request = execution.request('diagnose');
  const { project, step, headless, rerun } = request;
  const take = (answer: Answer): boolean => {
    const evidence = {
      step,
      stepStatus: headless.step_status,
      outcome: headless.outcome,
      driverFailure: driverFailure(answer, request),
    };
    const diagnosis = diagnosisOf(evidence);
    const driver = 'value' in answer ? answer.value : answer;
    execution.saveNotes([diagnosis.detail, CAVEAT]);
    execution.saveAnswer({
      value: { project, task: rerun.task, step, ...diagnosis, caveat: CAVEAT, headless, driver },
      outcome: diagnosis.side,
    });
    return true;
  };
  return { rerun: { doing: 'Rerun', request: () => rerun, take } };
}
