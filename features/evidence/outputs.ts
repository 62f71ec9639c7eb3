// The plain output that an execution leaves beside its transcripts.
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { unlessDamaged } from '../../adapters/concorde/work.js';
import { stepKeysOf } from '../../adapters/concorde/workflow-record.js';
import type { OutputFile } from '../../domain/campaign/attempt.js';
import { parseObject } from '../../domain/common/json.js';
import type { Redactor } from '../../domain/common/secrets.js';
import { linkOf, pathsOf, tracebacksOf } from '../../domain/concorde/error-chain.js';
import type { Run } from '../../domain/concorde/runs.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Job } from '../../engine/jobs/job.js';
import { jobsOf } from '../../engine/jobs/start.js';
import { isFile, isReadable, modifiedAt, namesIn, readTail, textAt } from '../../system/files/paths.js';
import { placeNow } from '../work/baseline.js';

const OUTPUT_BYTES = 200_000;

/** A test may print gigabytes, so only the end of an output is read. */
export const outputText = ({ file }: OutputFile, redact: Redactor): string =>
  isReadable(file) ? redact(readTail(file, OUTPUT_BYTES)) : '';

const hasText = ({ file }: OutputFile): boolean => isFile(file) && statSync(file).size > 0;

/** The driver and a judge are always of interest, and any other job if it failed. A session's stdout is its transcript. */
function jobOutputs(job: Job, step: string | null): OutputFile[] {
  const [name, spec, end] = [basename(job.folder), job.spec(), job.state()];
  const hasFailed = end.state === 'exited' && end.exit.status !== 0;
  if (spec === null || !(hasFailed || /^(driver|judge)-/.test(name))) return [];
  const streams = /^(round|claude)-/.test(name) ? (['stderr'] as const) : (['stdout', 'stderr'] as const);
  return streams.map((stream) => ({
    name: `${name.replace(/-1$/, '')}: ${stream}`,
    file: placeNow(spec[stream], modifiedAt(job.file('job.json')) ?? 0),
    step,
  }));
}

export function outputsOf(execution: Execution): OutputFile[] {
  const step = execution.isPart && execution.record.request.command !== 'trial' ? basename(execution.id) : null;
  const grades = namesIn(execution.folder)
    .filter((name) => /^grade.*\.log$/.test(name))
    .map((name) => ({ name, file: execution.file(name), step }));
  return [...jobsOf(execution).flatMap((job) => jobOutputs(job, step)), ...grades].filter(hasText);
}

/** A run's folder moves when its task ends, so a traceback is looked for by its name. */
function tracebacksIn({ folder, resultFile }: Run): string[] {
  const error = linkOf(parseObject(textAt(resultFile) ?? '')?.error);
  const named = error ? pathsOf(error).flat().flatMap(tracebacksOf) : [];
  return [...new Set(named.map((file) => join(folder, basename(file))))];
}

/** Of each run that did not end ok: its result and its tracebacks or, if it left no result, what its runner printed. */
export function runOutputs(runs: Run[]): OutputFile[] {
  const failed = runs.filter(({ state, status }) => state !== 'running' && status !== 'ok');
  const keys = stepKeysOf(failed);
  return failed
    .flatMap((run) => {
      const step = keys.get(run.id) ?? run.name ?? run.id;
      const files =
        run.state === 'lost'
          ? [join(run.folder, 'host.out')]
          : [run.resultFile, ...unlessDamaged(() => tracebacksIn(run), [])];
      return files.map((file) => ({ name: `${step}: ${basename(file)}`, file, step }));
    })
    .filter(hasText);
}
