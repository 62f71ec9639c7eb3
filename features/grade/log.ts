// A grade's log shows the hidden tests, so it is kept under our home. The project has a link to it, until a session starts there.
import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { logsOf, makeLogs } from '../../adapters/concorde/logs.js';
import { fileNameOf } from '../../domain/case/instance.js';
import type { Execution } from '../../engine/executions/execution.js';
import { joinScrubbed } from '../../system/files/scrub.js';

const logOf = (execution: Execution, suffix: string): string => execution.file(`grade${suffix}.log`);

/** A prediction's grade or a campaign's validation has no link: its project may be gone soon, or be another grade's too. */
export function logLink(execution: Execution, suffix: string): string {
  const parent = execution.parent?.record.request.command;
  if (parent === 'grade --predictions' || parent === 'campaign run') return logOf(execution, suffix);
  const { project, grading } = execution.request('grade');
  return join(logsOf(project), `grade-${fileNameOf(grading.instance)}${suffix}.log`);
}

export async function keepLog(execution: Execution, suffix: string, outputs: string[]): Promise<void> {
  const [log, link] = [logOf(execution, suffix), logLink(execution, suffix)];
  await joinScrubbed(outputs, log, execution.redactor());
  if (link === log) return;
  makeLogs(execution.request('grade').project, execution.record.umask);
  symlinkSync(log, `${link}.${process.pid}`);
  renameSync(`${link}.${process.pid}`, link);
}
