// The task that configures a project's checks. Its delivery runs them. One that does not pass then is rejected, since it
// would block every later delivery too.

import * as z from 'zod';
import { CHECKS_GOAL, CHECKS_TASK, checksOfRun, deliveryCommand, writeChecks } from '../../adapters/concorde/checks.js';
import { concordeFailed, recordedWorktree, taskWorktree } from '../../adapters/concorde/project.js';
import { runsOfTask } from '../../adapters/concorde/run-store.js';
import { openTaskCommand } from '../../adapters/concorde/setup.js';
import { registeredModules, showTask } from '../../adapters/concorde/tasks.js';
import {
  blockingChecks,
  type PlacedCheck,
  placeChecks,
  placedCheckSchema,
  proposedChecks,
  type Rejection,
  rejectionSchema,
} from '../../domain/case/checks.js';
import { E2eError } from '../../domain/common/errors.js';
import { parseObject } from '../../domain/common/json.js';
import { shorten } from '../../domain/common/text.js';
import { blameOf } from '../../domain/concorde/blame.js';
import { deepestOf, linkOf } from '../../domain/concorde/error-chain.js';
import { found, type Poll } from '../../domain/protocol/protocol.js';
import type { Execution } from '../../engine/executions/execution.js';
import { jobOf } from '../../engine/jobs/start.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import type { CommandResult } from '../../system/processes/failure.js';
import { again, pollCommand } from '../repair/command.js';

const FILE = 'checks.json';

const stateSchema = z.object({
  wanted: z.array(placedCheckSchema),
  /** `attempt` is that of the delivery, or 0 if the check never came that far. */
  rejected: z.array(rejectionSchema.extend({ attempt: z.number() })),
  isDelivered: z.boolean(),
});
type State = z.infer<typeof stateSchema>;

export const findChecks = (execution: Execution): State | null => readRecord(execution.file(FILE), stateSchema);

export const remainingChecks = ({ wanted, rejected }: State): PlacedCheck[] =>
  wanted.filter(({ id }) => !rejected.some((one) => one.id === id && one.attempt > 0));

function checksOf(execution: Execution): State {
  const known = findChecks(execution);
  if (known) return known;
  const { project, grading, checks: choice = [] } = execution.request('case run');
  const adoption = execution.part('adopt')?.result()?.answer;
  const chosen =
    choice === 'proposed'
      ? proposedChecks(adoption && 'value' in adoption ? adoption.value : {})
      : { checks: choice, rejected: [] };
  const { placed, rejected } = placeChecks(chosen.checks, registeredModules(project), grading.pythonpath);
  const all = [...chosen.rejected, ...rejected].map((one) => ({ ...one, attempt: 0 }));
  const state = { wanted: placed, rejected: all, isDelivered: false };
  writeRecord(execution.file(FILE), state);
  return state;
}

export async function openChecksTask(
  execution: Execution,
  { attempt }: { attempt: number },
  watch: Watch,
): Promise<Poll<'done' | 'again' | 'no_checks'>> {
  if (checksOf(execution).wanted.length === 0) return found('no_checks');
  const { project } = execution.request('case run');
  execution.report({ step: CHECKS_GOAL });
  const job = jobOf(execution, `checks-open-${attempt}`);
  if (attempt > 1 && job.keeper() === null && (await showTask(project, CHECKS_TASK, execution.environment())))
    return found('done');
  const argv = openTaskCommand(project, CHECKS_TASK, CHECKS_GOAL, registeredModules(project));
  const ran = await pollCommand(execution, job, { argv, cwd: project }, watch);
  if (ran === null) return { pending: true };
  if (ran === 'lost') return found(again(execution, 'checks-open'));
  if (ran.status !== 0) throw concordeFailed(ran);
  return found('done');
}

/** If none of the checks is at fault, Concorde is, and the case goes on without any. */
function rejectedBy(ran: CommandResult, project: string, checks: PlacedCheck[]): Rejection[] {
  const result = parseObject(ran.stdout);
  const error = linkOf(result?.error);
  if (!result || !error) throw concordeFailed(ran);
  const { code, detail } = deepestOf(error);
  if (blameOf(error).side !== 'concorde') {
    const said = `Concorde could not run the project's checks on this machine, with ${code}: ${detail}`;
    throw new E2eError('prerequisite_missing', said, { missing: [detail] });
  }
  const run = runsOfTask(project, CHECKS_TASK).find(({ id }) => id === result.run_id);
  const blocking = blockingChecks(checks, run ? checksOfRun(run.folder) : [], error.detail);
  const why = `Its delivery stopped with ${code}: ${detail}`;
  return blocking.length > 0 ? blocking : checks.map(({ id }) => ({ id, why }));
}

/** Says how the task is to end. */
export async function deliverChecks(
  execution: Execution,
  { attempt }: { attempt: number },
  watch: Watch,
): Promise<Poll<'merge' | 'close' | 'again'>> {
  const state = checksOf(execution);
  if (state.isDelivered) return found('merge');
  if (state.rejected.some((one) => one.attempt === attempt)) return found('again');
  const { project } = execution.request('case run');
  const checks = remainingChecks(state);
  const job = jobOf(execution, `checks-delivery-${attempt}`);
  if (checks.length === 0 && recordedWorktree(project, CHECKS_TASK) === null) return found('close');
  const worktree = taskWorktree(project, CHECKS_TASK);
  if (job.keeper() === null) await writeChecks(worktree, checks, execution.environment());
  if (checks.length === 0) return found('close');
  execution.report({ step: "Run the project's checks" });
  const ran = await pollCommand(execution, job, { argv: deliveryCommand(project), cwd: worktree }, watch);
  if (ran === null) return { pending: true };
  if (ran === 'lost') return found(again(execution, 'checks-delivery'));
  const isDelivered = ran.status === 0;
  const rejected = (isDelivered ? [] : rejectedBy(ran, project, checks)).map(({ id, why }) => ({
    ...{ id, attempt },
    why: shorten(why, 1000),
  }));
  writeRecord(execution.file(FILE), { ...state, isDelivered, rejected: [...state.rejected, ...rejected] });
  return found(isDelivered ? 'merge' : 'again');
}
