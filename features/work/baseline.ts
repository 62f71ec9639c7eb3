import { renameSync } from 'node:fs';
import { join, parse } from 'node:path';
import * as z from 'zod';
import { logsOf, makeLogs } from '../../adapters/concorde/logs.js';
import { taskWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import { folderStamp } from '../../domain/common/time.js';
import type { WorkflowArgs } from '../../domain/concorde/workflow-run.js';
import { relaunchArgs, withoutLabel } from '../../domain/concorde/workflow-run.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { modifiedAt, namesIn } from '../../system/files/paths.js';
import { cutRuns } from './cut.js';

/** How many steps and saved results the workflow record had before this run. */
const baselineSchema = z.object({ steps: z.number(), reports: z.number() });

/** The session's folder, or the driver's output. */
export const runLog = ({ project, task, via }: Pick<RequestOf<'run'>, 'project' | 'task' | 'via'>): string =>
  join(logsOf(project), via === 'claude' ? `${task}-claude` : `${task}-driver.jsonl`);

/** Moves an earlier log out of the way, under the time of its last change. */
export function setAside(log: string): void {
  const at = modifiedAt(log);
  const { dir, name, ext } = parse(log);
  if (at !== null) renameSync(log, join(dir, `${name}.${folderStamp(at)}${ext}`));
}

/** Where the log that was begun at that time lies now, since a later run may have set it aside. */
export function placeNow(log: string, since: number): string {
  const { dir, name, ext } = parse(log);
  const [first] = namesIn(dir)
    .filter((other) => other.startsWith(`${name}.`) && /^\d{4}-\d\d-/.test(other.slice(name.length + 1)))
    .filter((other) => other >= `${name}.${folderStamp(since)}${ext}`)
    .sort();
  return first === undefined ? log : join(dir, first);
}

export function takeBaseline(execution: Execution): void {
  if (readRecord(execution.file('baseline.json')) !== null) return;
  const request = execution.request('run');
  const { steps, reports } = taskWorkflowRecord(request.project, request.task);
  makeLogs(request.project, execution.record.umask);
  setAside(runLog(request));
  writeRecord(execution.file('baseline.json'), { steps: steps.length, reports: reports.length });
}

export function baselineOf(execution: Execution): z.infer<typeof baselineSchema> {
  const baseline = readRecord(execution.file('baseline.json'), baselineSchema);
  if (baseline === null) throw new Error(`${execution.id} has not begun`);
  return baseline;
}

export function argsForRelaunch(execution: Execution): WorkflowArgs {
  const { project, task, args } = execution.request('run');
  const { steps } = taskWorkflowRecord(project, task);
  const left = relaunchArgs(args, steps.slice(baselineOf(execution).steps));
  const cut = steps.filter(({ run, superseded }) => !superseded && cutRuns(execution).includes(run ?? ''));
  return { ...left, retry: [...left.retry, ...cut.map(({ key }) => withoutLabel(key))] };
}
