import { mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { transient } from '../../domain/common/errors.js';
import type { JobEnd, JobSpec } from '../../domain/protocol/job.js';
import { writeRecord } from '../../system/files/json.js';
import { packageFile, packageGone } from '../../system/files/package.js';
import { exists, namesIn } from '../../system/files/paths.js';
import { replaceFile } from '../../system/files/replace.js';
import { detach } from '../../system/processes/detach.js';
import type { Execution } from '../executions/execution.js';
import { Job } from './job.js';
import { cancelJobs, endJob } from './stop.js';
import type { Watch } from './watcher.js';

/** A job as its step describes it. Its output stays in its own folder unless files are named. */
export interface JobPlan extends Pick<JobSpec, 'argv' | 'cwd' | 'deadlineSeconds' | 'clockOffsetMs'> {
  env?: JobSpec['env'];
  /** A text, after which stdin ends; or `inbox`, to hold stdin open. */
  stdin?: { text: string } | 'inbox';
  stdout?: string;
  stderr?: string;
  spare?: string;
}

/** A job is named after its execution and step, so that any attempt of any activity finds the same one. */
export const jobOf = (execution: Execution, name: string): Job => new Job(execution.file('jobs', name));

export const jobsOf = (execution: Execution): Job[] =>
  namesIn(execution.file('jobs')).map((name) => jobOf(execution, name));

/** Ends all that an execution and its parts started, detached runs included. */
export const cancelAllJobs = (execution: Execution): Promise<void> =>
  cancelJobs(execution.family().flatMap(jobsOf), execution.id);

function writePlan(job: Job, { stdin, ...plan }: JobPlan, { record: { umask }, expiryFile }: Execution): void {
  mkdirSync(stdin === 'inbox' ? job.file('inbox') : job.folder, { recursive: true });
  if (typeof stdin === 'object') replaceFile(job.file('stdin'), stdin.text);
  writeRecord(job.file('job.json'), {
    env: {},
    umask,
    stdout: job.file('stdout'),
    stderr: job.file('stderr'),
    spare: null,
    ...(exists(expiryFile) && { expiryFile }),
    ...plan,
    stdin: typeof stdin === 'object' ? 'file' : (stdin ?? 'none'),
  } satisfies JobSpec);
}

/** The keeper claims the job itself. If an earlier attempt's keeper is still on its way, one of the two gives way. */
async function launchKeeper(execution: Execution, job: Job): Promise<void> {
  const log = job.file('keeper.log');
  const keeper = detach(
    [process.execPath, packageFile('dist/keeper.cjs'), job.folder, execution.variablesFile],
    {},
    log,
  );
  let ended = false;
  for (const event of ['exit', 'error']) keeper.once(event, () => (ended = true));
  while (job.keeper() === null) {
    if (ended) throw transient(new Error(`The keeper did not start. See ${log}`));
    await sleep(5);
  }
}

/** Starts a job unless it was started, or its execution is being cancelled. */
export async function startJob(execution: Execution, job: Job, plan: () => JobPlan): Promise<void> {
  if (job.keeper() !== null || execution.has('cancel')) return;
  const gone = packageGone();
  if (gone) throw gone;
  if (job.spec() === null) writePlan(job, plan(), execution);
  await launchKeeper(execution, job);
}

const QUICK_MS = 300;

/** For a job that often ends at once. A moment's wait for it here is cheaper than a signal and another look. */
export async function startQuickJob(execution: Execution, job: Job, plan: () => JobPlan): Promise<void> {
  if (job.keeper() !== null) return;
  await startJob(execution, job, plan);
  const giveUpAt = performance.now() + QUICK_MS;
  while (job.state().state === 'running' && performance.now() < giveUpAt) await sleep(10);
}

/**
 * Starts a job unless it was started, and says how it ended. Until then the answer is null, and the calling workflow
 * is signalled at its end, or once `sooner` holds. A job is reported lost only after what survived of it has been ended.
 */
export async function pollJob(
  execution: Execution,
  job: Job,
  plan: () => JobPlan,
  watch: Watch,
  sooner?: () => boolean,
): Promise<JobEnd | null> {
  await startJob(execution, job, plan);
  const state = job.state();
  if (state.state === 'lost') await endJob(job);
  if (state.state === 'lost' || state.state === 'exited') return state;
  if (state.state === 'running') {
    watch({ name: job.marker, folders: [job.folder], isOver: () => sooner?.() || job.state().state !== 'running' });
  }
  return null;
}
