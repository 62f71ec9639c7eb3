import * as z from 'zod';
import { taskWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import { E2eError, type ErrorBody } from '../../domain/common/errors.js';
import { parseObject, textOrNull } from '../../domain/common/json.js';
import { firstOf } from '../../domain/common/text.js';
import { whyNoResult } from '../../domain/concorde/workflow-run.js';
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

/** Takes the workflow result that this run saved, and never an earlier one, as the command's answer. */
export function collectResult(execution: Execution): void {
  const request = execution.request('run');
  const session = request.via === 'claude' ? sessionOf(execution) : null;
  if (session) requireSoundEnd(session);

  const noResult = (why: string): E2eError => {
    const driver = session ? undefined : jobsOf(execution).at(-1);
    const extras = { stderr: driver ? readExcerpt(driver.file('stderr')) : '', log: runLog(request) };
    return new E2eError('no_result', `The run has no workflow result of its own: ${why}. See ${extras.log}.`, extras);
  };
  const before = baselineOf(execution);
  const { steps, reports } = taskWorkflowRecord(request.project, request.task);
  const newest = reports.slice(before.reports).at(-1);
  if (newest === undefined) {
    throw noResult(`the workflow record held ${before.reports} saved result(s) before it and ${reports.length} after`);
  }
  const value = readRecord(newest, z.record(z.string(), z.unknown()));
  if (value === null) throw noResult(`the newest saved result, ${newest}, is missing`);
  if (session) {
    const launched = session.rounds.findLast(({ review }) => review?.workflow)?.review?.workflow ?? null;
    const why = whyNoResult({ status: value.status, stepsAdded: steps.length - before.steps, launched });
    if (why !== null) throw noResult(why);
  }
  const failed = failedSteps(reportSchema.safeParse(value).data ?? { status: 'ok', steps: [], problems: [] });
  const keys = [...new Set(failed.map(({ key }) => key))];
  const warnings = readIntact(execution.file(WARNINGS_FILE), z.array(z.string())) ?? [];
  const hint = `Steps that did not end ok: ${firstOf(keys)}. \`--retry <key>\` runs one again.`;
  execution.saveNotes([...warnings, ...(keys.length > 0 ? [hint] : [])]);
  execution.saveAnswer({
    value: {
      ...value,
      ...(session && sessionFields(session)),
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
