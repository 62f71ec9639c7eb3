import type { Ref } from '../domain/protocol.js';
import { runJudge } from './campaign/judge.js';
import { nextTrial, watchHost } from './campaign/lanes.js';
import { acceptTrial } from './campaign/trial.js';
import { runChore } from './chores/run.js';
import { trustProjects } from './claude/trust.js';
import { createScenarioDirectory, retireEvaluation } from './dogfood/directory.js';
import { type ActivityHost, asActivity } from './executions/as-activity.js';
import { closeExecution } from './executions/close.js';
import { beginPart, endPart } from './executions/parts.js';
import { withinTotalLimits } from './executions/total-limits.js';
import { launchRun } from './owners/launch.js';
import { releaseLock, takeLock } from './owners/lock.js';
import { askOthers, awaitGrace, awaitResult, awaitWake, judgePhase } from './owners/observe.js';
import { endSessions, startSessions } from './owners/sessions.js';
import { createProject } from './prepare/directory.js';
import { describeProject, runPrepareStep } from './prepare/run-step.js';
import { takeRepairRun } from './repair/runs.js';
import { describeRepair } from './repair/state.js';
import { endTask, openRepairTask } from './repair/task.js';
import { takeBaseline } from './run/baseline.js';
import { collectResult } from './run/collect.js';
import { drive } from './run/drive.js';
import { awaitRuns } from './session/await-runs.js';
import { endSession } from './session/end.js';
import { playRound } from './session/round.js';

/** Histories hold these names, so none may change or go. Each is short and safe to repeat. */
const STEPS = {
  createProject,
  runPrepareStep,
  describeProject,
  trustProjects,
  takeBaseline,
  drive: withinTotalLimits(drive),
  collectResult,
  playRound: withinTotalLimits(playRound),
  awaitRuns: withinTotalLimits(awaitRuns),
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
  runChore,
  openRepairTask,
  takeRepairRun: withinTotalLimits(takeRepairRun),
  endTask,
  describeRepair,
  beginPart,
  endPart,
  nextTrial,
  watchHost,
  acceptTrial,
  runJudge,
  closeExecution,
};

type Steps = typeof STEPS;
type InputOf<Step> = Step extends (execution: never, input: infer Input, watch: never) => unknown ? Input : never;

export type Activities = {
  [Name in keyof Steps]: (input: Ref & InputOf<Steps[Name]>) => Promise<Awaited<ReturnType<Steps[Name]>>>;
};

export function createActivities(host: ActivityHost): Record<string, (input: Ref) => Promise<unknown>> {
  return Object.fromEntries(Object.entries(STEPS).map(([name, step]) => [name, asActivity(host, name, step)]));
}
