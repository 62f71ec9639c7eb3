import type { Ref } from '../domain/protocol/protocol.js';
import type { Execution } from '../engine/executions/execution.js';
import type { Watch } from '../engine/jobs/watcher.js';
import { type ActivityHost, asActivity } from '../engine/lifecycle/as-activity.js';
import { runChore } from '../engine/lifecycle/chores.js';
import { closeExecution } from '../engine/lifecycle/close.js';
import type { HookTable } from '../engine/lifecycle/hooks.js';
import { beginPart, endPart } from '../engine/lifecycle/parts.js';
import { acceptTrial } from '../features/campaign/assignment.js';
import { runJudge } from '../features/campaign/judge.js';
import { nextTrial, placeTrial } from '../features/campaign/lanes.js';
import { watchHost } from '../features/campaign/old-hosts.js';
import { deliverChecks, openChecksTask } from '../features/case/checks-task.js';
import { createScenarioDirectory, retireEvaluation } from '../features/dogfood/directory.js';
import { scenarioPreparation } from '../features/dogfood/steps.js';
import { withinTotalLimits } from '../features/limits/total-limits.js';
import { launchRun } from '../features/owners/launch.js';
import { releaseLock, takeLock } from '../features/owners/lock.js';
import { askOthers, awaitGrace, awaitResult, awaitWake, judgePhase } from '../features/owners/observe.js';
import { endSessions, startSessions } from '../features/owners/sessions.js';
import { describeProject } from '../features/prepare/describe.js';
import { createProject } from '../features/prepare/directory.js';
import { clonePreparation, projectPreparation } from '../features/prepare/preparation.js';
import type { StepInput } from '../features/prepare/run-step.js';
import { runPrepareStep } from '../features/prepare/run-step.js';
import { takeRepairRun } from '../features/repair/runs.js';
import { describeRepair } from '../features/repair/state.js';
import { endTask, openRepairTask } from '../features/repair/task.js';
import { withinRecording } from '../features/replay/guard.js';
import { reviewPlayback, startPlayback } from '../features/replay/playback.js';
import { collectResult } from '../features/run/collect.js';
import { drive } from '../features/run/drive.js';
import { awaitRuns } from '../features/session/await-runs.js';
import { endSession } from '../features/session/end.js';
import { playRound } from '../features/session/round.js';
import { trustProjects } from '../features/trust/trust.js';
import { takeBaseline } from '../features/work/baseline.js';
import { HOOKS } from './hooks.js';

/** Gives a step that begins or closes other executions the table of hooks. */
const withHooks =
  <Args extends unknown[], Output>(step: (table: HookTable, ...args: Args) => Output) =>
  (...args: Args): Output =>
    step(HOOKS, ...args);

const PREPARATIONS = { prepare: projectPreparation, clone: clonePreparation, 'dogfood prepare': scenarioPreparation };

function prepareStep(execution: Execution, input: StepInput, watch: Watch): ReturnType<typeof runPrepareStep> {
  const { command } = execution.request('prepare', 'clone', 'dogfood prepare');
  return runPrepareStep(execution, PREPARATIONS[command](execution), input, watch);
}

/** Histories hold these names, so none may change or go. Each is short and safe to repeat. */
const STEPS = {
  createProject,
  runPrepareStep: prepareStep,
  describeProject,
  trustProjects,
  takeBaseline,
  drive: withinRecording(withinTotalLimits(drive)),
  collectResult,
  playRound: withinRecording(withinTotalLimits(playRound)),
  awaitRuns: withinRecording(withinTotalLimits(awaitRuns)),
  endSession,
  startSessions,
  takeLock,
  launchRun,
  releaseLock,
  awaitResult,
  awaitWake,
  awaitGrace,
  askOthers,
  judgePhase,
  endSessions,
  createScenarioDirectory,
  retireEvaluation,
  runChore: withHooks(runChore),
  openRepairTask,
  takeRepairRun: withinRecording(withinTotalLimits(takeRepairRun)),
  endTask,
  describeRepair,
  openChecksTask,
  deliverChecks,
  beginPart: withHooks(beginPart),
  endPart: withHooks(endPart),
  nextTrial: withHooks(nextTrial),
  placeTrial,
  watchHost,
  acceptTrial,
  runJudge,
  startPlayback,
  reviewPlayback,
  closeExecution: withHooks(closeExecution),
};

type Steps = typeof STEPS;
type InputOf<Step> = Step extends (execution: never, input: infer Input, watch: never) => unknown ? Input : never;

export type Activities = {
  [Name in keyof Steps]: (input: Ref & InputOf<Steps[Name]>) => Promise<Awaited<ReturnType<Steps[Name]>>>;
};

export function createActivities(host: Omit<ActivityHost, 'hooks'>): Activities {
  return Object.fromEntries(
    Object.entries(STEPS).map(([name, step]) => [name, asActivity({ ...host, hooks: HOOKS }, name, step)]),
  ) as unknown as Activities;
}
