import * as z from 'zod';
import { workflowCrash } from '../../adapters/concorde/workflow-crash.js';
import { taskWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import { E2eError, type ErrorBody } from '../../domain/common/errors.js';
import { parseObject, textOrNull } from '../../domain/common/json.js';
import { exceptionIn, firstOf } from '../../domain/common/text.js';
import { isSecondTry, NO_STEP_RAN, skippedKeys, whyNoResult } from '../../domain/concorde/workflow-run.js';
import { failedSteps, reportSchema } from '../../domain/diagnosis/diagnosis.js';
import type { ResultOf } from '../../domain/results/index.js';
import type { Session } from '../../domain/session/session.js';
import { problemOf } from '../../domain/session/session-record.js';
import { accountOf } from '../../domain/verdicts/account.js';
import type { Execution } from '../../engine/executions/execution.js';
import { jobsOf } from '../../engine/jobs/start.js';
import { readIntact, readRecord, readText } from '../../system/files/json.js';
import { readExcerpt } from '../../system/files/paths.js';
import { sessionFields } from '../session/end.js';
import { recordFile, sessionOf } from '../session/state.js';
import { baselineOf, runLog } from '../work/baseline.js';
import { WARNINGS_FILE } from './old-copy.js';

function requireSoundEnd({ ended, rounds, directory }: Session): void {
  if (ended?.end !== 'exited' && ended?.end !== 'no_session') return;
  const review = rounds.at(-1)?.review;
  const session = recordFile(directory);
  const detail = `The headless session ended as "${ended.end}". ${(review && problemOf(review)) ?? ''} See ${session}.`;
  throw new E2eError('run_failed', detail, { session });
}

/** The driver and the step agents drop what Concorde prints on stderr, so a crash at its start is looked for anew. */
async function noResult(execution: Execution, why: string): Promise<E2eError> {
  const request = execution.request('run');
  const driver = request.via === 'driver' ? jobsOf(execution).at(-1) : undefined;
  const crash = await workflowCrash(request.worktree, execution.environment());
  const extras = { stderr: crash ?? (driver ? readExcerpt(driver.file('stderr')) : ''), log: runLog(request) };
  const cause = crash === null ? '' : ` Concorde's \`workflow\` command crashes: ${exceptionIn(crash)}.`;
  return new E2eError(
    'no_result',
    `The run has no workflow result of its own: ${why}.${cause} See ${extras.log}.`,
    extras,
  );
}

/** Takes the workflow result that this run saved, and never an earlier one, as the command's answer. */
export async function collectResult(execution: Execution): Promise<void> {
  const request = execution.request('run');
  const session = request.via === 'claude' ? sessionOf(execution) : null;
  if (session) requireSoundEnd(session);

  const before = baselineOf(execution);
  const { steps, reports } = taskWorkflowRecord(request.project, request.task);
  const stepsAdded = steps.length - before.steps;
  const newest = reports.slice(before.reports).at(-1);
  if (newest === undefined) {
    const why = `the workflow record held ${before.reports} saved result(s) before it and ${reports.length} after`;
    throw await noResult(execution, why);
  }
  const value = readRecord(newest, z.record(z.string(), z.unknown()));
  if (value === null) throw await noResult(execution, `the newest saved result, ${newest}, is missing`);
  if (session) {
    const launched = session.rounds.findLast(({ review }) => review?.workflow)?.review?.workflow ?? null;
    const why = whyNoResult({ status: value.status, stepsAdded, launched });
    if (why !== null) throw await noResult(execution, why);
  }
  const failed = failedSteps(reportSchema.safeParse(value).data ?? { status: 'ok', steps: [], problems: [] });
  const keys = [...new Set(failed.map(({ key }) => key))];
  const skipped = value.status === 'running' ? [] : skippedKeys(request.args, steps.slice(0, before.steps), keys);
  if (skipped.length > 0)
    throw await noResult(execution, `${firstOf(skipped)} did not run again, so the saved result is of an earlier run`);
  const warnings = [
    ...(readIntact(execution.file(WARNINGS_FILE), z.array(z.string())) ?? []),
    ...(stepsAdded === 0 && before.steps > 0 && isSecondTry(request) ? [NO_STEP_RAN] : []),
  ];
  const hint = `Steps that did not end ok: ${firstOf(keys)}. \`--retry <key>\` runs one again.`;
  execution.saveNotes([...warnings, ...(keys.length > 0 ? [hint] : [])]);
  execution.saveAnswer({
    value: {
      ...value,
      ...(session && sessionFields(session)),
      steps_run: stepsAdded,
      ...(warnings.length > 0 && { warnings }),
    } satisfies ResultOf<'run'>,
    outcome: textOrNull(value.status) ?? 'unknown',
  });
}

/** A run that a limit ended may have got to its workflow's end before. */
export function onRunFailure(execution: Execution, error: ErrorBody): void {
  const request = execution.request('run');
  if (accountOf({ error }).limit === null) return;
  const before = baselineOf(execution);
  const { steps, reports } = taskWorkflowRecord(request.project, request.task);
  const newest = steps.length > before.steps ? reports.slice(before.reports).at(-1) : undefined;
  if (newest !== undefined) error.workflow_result = execution.redact(parseObject(readText(newest) ?? ''));
}
