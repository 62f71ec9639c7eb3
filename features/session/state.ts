import { join } from 'node:path';
import { makeLogs } from '../../adapters/concorde/logs.js';
import type { PublicSession } from '../../domain/session/record-schema.js';
import { type Round, type Session, sessionSchema } from '../../domain/session/session.js';
import { sessionRecord } from '../../domain/session/session-record.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Job } from '../../engine/jobs/job.js';
import { jobOf } from '../../engine/jobs/start.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { isDirectory } from '../../system/files/paths.js';
import { sessionPlanOf } from './plan.js';

export const recordFile = (directory: string): string => join(directory, 'session.json');

export const roundJob = (execution: Execution, round: Pick<Round, 'number'>): Job =>
  jobOf(execution, `round-${round.number}`);

export const findSession = (execution: Execution): Session | null =>
  readRecord(execution.file('session.json'), sessionSchema);

export function sessionOf(execution: Execution): Session {
  const session = findSession(execution);
  if (session === null) throw new Error(`${execution.id} has no session`);
  return session;
}

export const recordOf = (execution: Execution, session: Session): PublicSession =>
  execution.redact(sessionRecord(session, sessionPlanOf(execution).brief('first').prompt, execution.id));

/** Saves our state, and the public record with it, so that a session can be shown at any moment. */
export function saveSession(execution: Execution, session: Session): void {
  const { project } = sessionPlanOf(execution);
  // A project that has vanished is not made again for the sake of its logs.
  const hasProject = isDirectory(project);
  if (hasProject) makeLogs(project, execution.record.umask, session.directory);
  writeRecord(execution.file('session.json'), session);
  // Until the end, each save makes it anew from our state.
  if (hasProject)
    writeRecord(recordFile(session.directory), recordOf(execution, session), { flush: session.ended !== null });
}
