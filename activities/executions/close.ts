import { rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isDiskFull } from '../../domain/errors.js';
import { type Answer, type Ending, outcomeOf, type Result } from '../../domain/execution.js';
import type { Command } from '../../domain/request.js';
import { workRecord } from '../../domain/work.js';
import { publishTrial } from '../campaign/publish.js';
import { isTrialOutOfRoom } from '../campaign/room.js';
import { closeLedger } from '../campaign/settle.js';
import { abandonCaseRun } from '../case/record.js';
import { endLostWorkers } from '../concorde/end-workers.js';
import { workIn } from '../concorde/work.js';
import { claimRecord, writeRecord } from '../files/json.js';
import { isInside, modifiedAt } from '../files/paths.js';
import { scrubFile } from '../files/scrub.js';
import { removeWorktrees } from '../grade/worktree.js';
import { cancelAllJobs, jobsOf } from '../jobs/start.js';
import { stopJob } from '../jobs/stop.js';
import { abandonOwners } from '../owners/sessions.js';
import { removeProposal } from '../prepare/steps.js';
import { abandonRepair } from '../repair/state.js';
import { abandonRun } from '../run/collect.js';
import { abandonSession } from '../session/end.js';
import type { Execution } from './execution.js';
import { totalLimitsOf } from './total-limits.js';
import { inTurn } from './turns.js';

function finalAnswer(execution: Execution, ending: Ending, cause: string): Answer {
  const { id } = execution;
  if (ending === 'cancelled' || ending === 'terminated') {
    return {
      error: { code: ending, detail: `${id} was ${ending}. Its processes are ended and its logs are kept.`, id },
    };
  }
  const answer = execution.answer();
  if (answer && 'error' in answer === (ending === 'failed')) return answer;
  return { error: { code: 'unexpected_error', detail: `The workflow of ${id} ended without an answer: ${cause}` } };
}

/** A program may print a credential that it was given. Output that stays under our home does not keep it. */
async function scrubOutput(execution: Execution): Promise<void> {
  const redact = execution.redactor();
  const logs = jobsOf(execution).flatMap((job) => [job.spec()?.stdout ?? [], job.spec()?.stderr ?? []].flat());
  for (const log of logs.filter((file) => isInside(file, execution.folder) && modifiedAt(file) !== null))
    await scrubFile(log, redact);
}

/** A project that cannot be written to must not keep its execution open for ever. */
async function tidyUp(execution: Execution, answer: Answer): Promise<void> {
  await scrubOutput(execution);
  try {
    if ('error' in answer)
      for (const abandon of [abandonSession, abandonRun, abandonOwners, abandonRepair, abandonCaseRun, closeLedger])
        await abandon(execution, answer.error);
    removeProposal(execution);
    await removeWorktrees(execution, execution.environment());
    await rm(execution.scratch, { recursive: true, force: true });
  } catch (error) {
    if (isDiskFull(error) && !isTrialOutOfRoom(execution)) throw error;
    console.error(`${execution.id} leaves its files in the project untidy: ${error}`);
  }
}

/** Whether the runs that it leaves are ended too. */
const endsAll = (execution: Execution, outcome: string): boolean =>
  ['cancelled', 'terminated', 'project_gone', 'disk_full'].includes(outcome) ||
  // Nobody would hold them to its limits.
  totalLimitsOf(execution) !== null ||
  // The runs of an owners case or a trial are its own, and of no use without it.
  ['owners', 'trial'].includes(execution.record.request.command);

const HAVE_WORKERS: Command[] = [
  'run',
  'session start',
  'session continue',
  'dogfood run',
  'repair-specs',
  'case run',
  'trial',
];

/** A session's record has these fields already, also for earlier commands. A part's error has only that part's. */
function withWork(execution: Execution, answer: Answer): Answer {
  const told = 'error' in answer ? answer.error : answer.value;
  if ('workers' in told && execution.parts().length === 0) return answer;
  const work = execution.redact(workRecord(workIn(execution)));
  return 'error' in answer
    ? { error: { ...answer.error, ...work } }
    : { ...answer, value: { ...answer.value, ...work } };
}

export interface Closure {
  ending: Ending;
  /** When the end was decided, if not now. */
  at?: number;
  /** What the workflow knows of a failure for which no activity left an error. */
  cause?: string;
}

/** Ends an execution however its workflow ended: its processes, its result, its environment and its lease. Safe to repeat. */
export async function closeExecution(execution: Execution, closure: Closure): Promise<{ outcome: string }> {
  let result = execution.result();
  if (result === null) {
    claimRecord(execution.file('closing.json'), { ending: closure.ending, at: closure.at ?? Date.now() });
    const ending = execution.closing()?.ending ?? closure.ending;
    let answer = finalAnswer(execution, ending, closure.cause ?? 'no cause is known');
    const outcome = outcomeOf(answer);
    const open = execution.parts().filter(({ isOpen }) => isOpen);
    await Promise.all(open.map((part) => closePart(part, ending)));
    if (endsAll(execution, outcome)) await cancelAllJobs(execution);
    else for (const job of jobsOf(execution)) if (job.state().state === 'running') await stopJob(job, 'cancel');
    const hasWorkers = HAVE_WORKERS.includes(execution.record.request.command);
    if (hasWorkers) await endLostWorkers(execution);
    await tidyUp(execution, answer);
    if (execution.record.request.command === 'trial') answer = await publishTrial(execution, answer);
    else if (hasWorkers) answer = withWork(execution, answer);
    result = { ending, endedAt: Date.now(), answer } satisfies Result;
    writeRecord(execution.file('result.json'), result);
  }
  rmSync(execution.file('answer.json'), { force: true });
  execution.dropEnvironment();
  return { outcome: outcomeOf(result.answer) };
}

/** Closes a part whose own workflow will not. */
export const closePart = (part: Execution, parentEnding?: Ending): Promise<unknown> =>
  inTurn(part.id, () => closeExecution(part, { ending: parentEnding === 'cancelled' ? 'cancelled' : 'terminated' }));
