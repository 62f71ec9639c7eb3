// The runs of a repair. What Concorde has recorded of a paid one is taken in place of running it again.

import { runStoreOf } from '../../adapters/concorde/project.js';
import { readRun, resultOf, runsOfTask } from '../../adapters/concorde/run-store.js';
import { isEnding, isPaid, recordedName, repairCommand, showTask } from '../../adapters/concorde/tasks.js';
import { git } from '../../adapters/git/git.js';
import { E2eError, excerpt } from '../../domain/common/errors.js';
import { type JsonObject, parseObject } from '../../domain/common/json.js';
import type { Run } from '../../domain/concorde/runs.js';
import { found, type Poll, REPAIR_RUNS, type RepairRun } from '../../domain/protocol/protocol.js';
import { type Repair, stepOf } from '../../domain/repair/repair.js';
import type { Execution } from '../../engine/executions/execution.js';
import { jobOf } from '../../engine/jobs/start.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { readText } from '../../system/files/json.js';
import { isDirectory } from '../../system/files/paths.js';
import { type CommandResult, commandLine } from '../../system/processes/failure.js';
import { cutRuns } from '../work/cut.js';
import { again, pollCommand } from './command.js';
import { repairOf, saveRepair } from './state.js';

/** The run that counts for a step: the first good one after the last step's, else the last one that was tried. */
async function recordedRun(
  execution: Execution,
  { steps, inherited }: Repair,
  name: RepairRun,
): Promise<Run | undefined> {
  const { project, task, retry } = execution.request('repair-specs');
  const all = runsOfTask(project, task);
  const tries = all
    .slice(all.findIndex(({ id }) => id === steps.at(-1)?.run) + 1)
    .filter((run) => run.name === recordedName(name) && !resultOf(run).wasBusy && !cutRuns(execution).includes(run.id));
  const own = tries.filter(({ id }) => !inherited.includes(id));
  // A free step is taken anew, since the worktree may have changed.
  const isFresh =
    !isPaid(name) && tries.length > 0 && !isEnding(await showTask(project, task, execution.environment()));
  if (isFresh) return own.find(({ state }) => state !== 'lost');
  const good = tries.filter(({ status, state }) => status === 'ok' || state === 'running');
  return (isPaid(name) ? good.at(0) : good.at(-1)) ?? (retry ? own : tries).at(-1);
}

function printedResult(ran: CommandResult): JsonObject {
  const result = parseObject(ran.stdout);
  if (typeof result?.status === 'string') return result;
  const detail = `\`${commandLine(ran.argv)}\` in ${ran.cwd} exited with status ${ran.status} and printed no result.`;
  throw new E2eError('unreadable_result', detail, { stdout: excerpt(ran.stdout), stderr: excerpt(ran.stderr) });
}

function savedResult({ id, name, resultFile }: Run): JsonObject {
  const result = parseObject(readText(resultFile) ?? '');
  if (result) return result;
  const advice =
    'It is not repeated unasked, since it was paid for and may have done part of its work: pass --retry for that.';
  throw new E2eError('step_lost', `The run ${id} of ${name} lost its process and left no result. ${advice}`);
}

/** Null while the run goes on. */
async function obtain(
  execution: Execution,
  repair: Repair,
  { run: name, attempt }: { run: RepairRun; attempt: number },
  watch: Watch,
): Promise<JsonObject | 'again' | null> {
  const { project, modules } = execution.request('repair-specs');
  const runStore = runStoreOf(project);
  execution.report({ step: REPAIR_RUNS[name], store: runStore });
  const job = jobOf(execution, `${name}-${attempt}`);
  const recorded = job.keeper() === null ? await recordedRun(execution, repair, name) : undefined;
  if (recorded?.state === 'running') {
    const isOver = (): boolean => (readRun(runStore, recorded.folder) as Partial<Run>).state !== 'running';
    watch({ name: 'run', folders: [recorded.folder], isOver });
    return null;
  }
  if (recorded) return savedResult(recorded);
  const argv = repairCommand(project, name, modules, repair.steps[0]?.run ?? '');
  const ran = await pollCommand(execution, job, { argv, cwd: repair.worktree }, watch);
  return ran === 'lost' ? again(execution, name) : ran && printedResult(ran);
}

async function isUnchanged(execution: Execution, { worktree, baseCommit }: Repair): Promise<boolean> {
  const { project, task } = execution.request('repair-specs');
  // A merge or a close that was cut short may have removed it.
  if (!isDirectory(worktree))
    return (await showTask(project, task, execution.environment()))?.closed?.outcome === 'completed';
  const ask = (...args: string[]): Promise<string> =>
    git(['--no-optional-locks', ...args], worktree, execution.environment());
  return (await ask('rev-parse', 'HEAD')) === baseCommit && (await ask('status', '--porcelain')) === '';
}

export async function takeRepairRun(
  execution: Execution,
  input: { run: RepairRun; attempt: number },
  watch: Watch,
): Promise<Poll<'ok' | 'again' | 'stopped' | 'nothing_to_merge'>> {
  const repair = repairOf(execution);
  let step = repair.steps.find(({ step: name }) => name === input.run);
  if (step === undefined) {
    const result = await obtain(execution, repair, input, watch);
    if (result === null) return { pending: true };
    if (result === 'again') return found('again');
    step = stepOf(input.run, result);
    if (input.run === 'specify') repair.changedNothing = await isUnchanged(execution, repair);
    repair.steps.push(step);
    saveRepair(execution, repair);
  }
  if (step.status !== 'ok') return found('stopped');
  const isIdle = input.run === 'specify' && repair.changedNothing;
  return found(isIdle || (input.run === 'spec_panel' && step.verdict === 'accepted') ? 'nothing_to_merge' : 'ok');
}
