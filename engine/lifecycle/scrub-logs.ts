// A program may print a credential that it was given, and once its execution is closed nobody knows what to mask.

import { join } from 'node:path';
import type { Redactor } from '../../domain/common/secrets.js';
import { isReadable, namesIn } from '../../system/files/paths.js';
import { scrubFile } from '../../system/files/scrub.js';
import { Job } from '../jobs/job.js';

export function logsOfJob(job: Job): string[] {
  const { stdout = job.file('stdout'), stderr = job.file('stderr') } = job.spec() ?? {};
  return [stdout, stderr];
}

/** Those of an execution's folder and of its parts, whatever state their records are in. */
export const jobsBelow = (folder: string): Job[] => [
  ...namesIn(join(folder, 'jobs')).map((name) => new Job(join(folder, 'jobs', name))),
  ...namesIn(join(folder, 'parts')).flatMap((name) => jobsBelow(join(folder, 'parts', name))),
];

/** A file that cannot be scrubbed spares no other. */
export async function scrubLogs(files: string[], redact: Redactor): Promise<void> {
  const failures: unknown[] = [];
  for (const file of redact.values.length > 0 ? new Set(files) : [])
    if (isReadable(file)) await scrubFile(file, redact).catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw failures[0];
}
