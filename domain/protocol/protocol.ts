// What workflows, activities and the worker agree on. Workflows load this file, so it stays free of zod.

/** The one signal. It only says "look again", so a repeated or a stray one is harmless. */
export const LOOK_AGAIN = 'lookAgain';

export const SEARCH_ATTRIBUTES = { command: 'E2eCommand', project: 'E2eProject', outcome: 'E2eOutcome' } as const;

/** What an activity that looks at long work answers: not yet, with the time left to a limit if it has one, or what came of it. */
export type Poll<T> = { pending: true; withinMs?: number } | { pending: false; found: T };

export const found = <T>(value: T): Poll<T> => ({ pending: false, found: value });

/** The input of every workflow and activity names the execution. All else that they run by is in its folder. */
export interface Ref {
  id: string;
}

/** Whether an id is that of an execution, or of one of its parts, jobs or child workflows. */
export const isWithin = (id: string, execution: string): boolean => `${id}/`.startsWith(`${execution}/`);

/** The workflows that do a command's work. Histories hold these names. */
export type WorkflowName =
  | 'campaignRejudge'
  | 'campaignRun'
  | 'caseRun'
  | 'clone'
  | 'diagnose'
  | 'doctor'
  | 'dogfoodEvaluate'
  | 'dogfoodPrepare'
  | 'dogfoodRun'
  | 'grade'
  | 'gradePredictions'
  | 'host'
  | 'owners'
  | 'prepare'
  | 'repairSpecs'
  | 'replay'
  | 'run'
  | 'sessionStart'
  | 'trial'
  | 'trust';

/** The workflow of an execution, as Temporal is asked to start it. */
export interface Launch {
  type: WorkflowName;
  input: Ref;
  summary: string;
  /** That of the host that is to run it, if not this one. */
  queue?: string;
  /** That host's. Older histories lack it. */
  leaseSeconds?: number;
}

export const CLONE_STEPS = {
  'git-init': 'Make the repository',
  'git-remote': 'Name its origin',
  fetch: 'Fetch the revision',
  checkout: 'Check it out as main',
} as const;
export type CloneStep = keyof typeof CLONE_STEPS;

/** The steps of `prepare` that run a program, with what people are told of each. */
export const PREPARE_STEPS = {
  ...CLONE_STEPS,
  install: 'Install Concorde',
  propose: 'Propose the initialization',
  apply: 'Apply the initialization',
  stage: 'Write the worker configuration',
  commit: 'Commit the adoption',
  'task-open': 'Open the task',
} as const;
export type PrepareStep = keyof typeof PREPARE_STEPS;

const { 'task-open': _, ...PROJECT_STEPS } = PREPARE_STEPS;
export type ProjectStep = keyof typeof PROJECT_STEPS;

/** Those of `dogfood prepare`. */
export const SCENARIO_STEPS = {
  'clone-init': 'Make a repository for Concorde',
  'clone-fetch': "Fetch the checkout's commit",
  'clone-checkout': 'Check Concorde out, without its scenarios',
  inject: 'Inject the fault',
  build: 'Build the faulty Concorde',
  ...PROJECT_STEPS,
} as const;
export type ScenarioStep = keyof typeof SCENARIO_STEPS;
export type FaultStep = Exclude<ScenarioStep, ProjectStep>;

/** Our own work that takes too long for an activity, and so runs as a job. */
export const CHORES = {
  baselines: 'Take the baselines',
  evaluation: 'Evaluate what the sessions left',
  environment: "Make the case's environment ready",
  grade: "Run the case's tests in a throwaway worktree",
  stock: 'Pin and fetch the revisions',
  build: "Build the arm's Concorde on this host",
  reinstall: 'Build Concorde, and install it in the project again',
  summary: 'Sum the campaign up',
  rejudge: 'Judge the kept trials again',
  assumptions: 'Check what we assume of Concorde',
  'case-record': 'Write the prediction, and search the transcript',
  'predictions-record': 'Sum the grades up',
  'replay-stage': "Read the recording, and fetch its project's commit",
  'replay-restore': 'Put the project as it was when the recording began',
  'replay-compare': 'Compare the replay with its recording',
} as const;
export type Chore = keyof typeof CHORES;

/** The names of the parts that grade one prediction of a file. */
export const predictionParts = (number: number): { fetch: string; grade: string } => ({
  fetch: `fetch-${number}`,
  grade: `grade-${number}`,
});

/** The runs of `repair-specs`, in their order. */
export const REPAIR_RUNS = {
  spec_panel: 'Review the Specs',
  specify: 'Repair the Specs',
  spec_panel_again: 'Review them again',
  'task-validation': 'Validate the task',
  delivery: 'Deliver the task',
} as const;
export type RepairRun = keyof typeof REPAIR_RUNS;

/** The parts of a campaign that validate one of its cases. */
export const validationParts = (number: number, attempt: number): { fetch: string; validate: string } => ({
  fetch: `fetch-${number}.${attempt}`,
  validate: `validate-${number}.${attempt}`,
});

/** What a trial's workflow decides by. */
export interface TrialInput extends Ref {
  /** Its host has yet to make its execution. */
  isRemote: boolean;
  withConcorde: boolean;
  prepares: boolean;
  hasJudge: boolean;
  /** If a limit ends its test with an error, what the session left is evaluated apart. */
  isScenario?: boolean;
  /** What is left of the campaign's time. Older histories have the time at which it is up. */
  msLeft?: number | null;
  deadline?: number | null;
}

export const OWNERS_PHASES = ['unowned', 'owned-by-claude'] as const;
export type OwnersPhase = (typeof OWNERS_PHASES)[number];

/** Which phase of an owners case is played, and with which set of sessions, counted from 1. */
export interface TakeInput {
  take: number;
  phase: OwnersPhase;
}

/** How often one step, driver or session may lose its process before we give up. */
export const MAX_LOSSES = 3;

/** A task that a killed worker held is handed out again after this long. */
export const WORKFLOW_TASK_TIMEOUT = '3 seconds';
