// Ends an execution with no help from Temporal, or even from its own record.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { CallerFile } from '../../domain/common/secrets.js';
import { redactorFor } from '../../domain/common/secrets.js';
import { PART_ID } from '../../domain/executions/execution.js';
import { readIntact } from '../../system/files/json.js';
import { stopProcesses } from '../../system/processes/stop.js';
import { folderOf, openFolder } from '../executions/home.js';
import { keepersIn } from '../jobs/job.js';
import { cancelJobs } from '../jobs/stop.js';
import { jobsBelow, logsOfJob, scrubLogs } from './scrub-logs.js';

/** Ends its processes and scrubs their logs, whatever state its folder is in. It may be a part. */
export async function abandon(home: string, id: string): Promise<void> {
  const folder = folderOf(home, id);
  const caller = readIntact<CallerFile>(join(openFolder(home), id.replace(PART_ID, '')));
  // No further job starts.
  if (!PART_ID.test(id)) rmSync(join(openFolder(home), id), { force: true });
  await stopProcesses(() => keepersIn(folder), 0);
  await cancelJobs(jobsBelow(folder), id);
  const redact = redactorFor(caller?.variables ?? {}, ...(caller?.retired ?? []));
  await scrubLogs(jobsBelow(folder).flatMap(logsOfJob), redact).catch(console.error);
}
