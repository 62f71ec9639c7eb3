// What each kind of test must say of itself.

import type { Check } from '../case/checks.js';
import type { Grading, GradingOptions } from '../case/instance.js';
import type { Selection } from '../case/selection.js';
import type { Scenario } from '../dogfood/scenario.js';
import type { RecordedSource } from '../recording/recording.js';
import type { SingleRequest } from '../requests/single.js';
import type { Limits } from '../session/limits.js';
import type { Rule } from '../verdicts/answer.js';
import type { Source } from './fields.js';

/** Where a trial runs on its host, and with what. */
export interface TrialContext {
  /** The trial's own, which is its project unless it is a scenario's. */
  directory: string;
  project: string;
  /** Where its project's one commit is. */
  url: string | null;
  arm: string;
  /** Null on an arm without Concorde. */
  concorde: { checkout: string; workers: Record<string, unknown> } | null;
  /** The task that its preparation opened. */
  task(): { project: string; task: string; worktree: string };
  rootModule: string;
  limits: Limits;
  /** Our home, the store's folder of campaigns, and the file for a prediction. */
  home: string;
  campaigns: string;
  predictions: string;
  /** The campaign has found its case valid on this host. */
  validated?: boolean;
  /** Where the store has a recording, and its project's commit. */
  recordings(digest: string): { file: string; url: string };
}

/** A case, or a dataset, as a campaign's file gives it. */
export interface CaseOptions extends Omit<GradingOptions, 'id'>, Pick<Selection, 'sample' | 'seed'> {
  name?: string;
  id?: string | string[];
  repos?: string | string[];
}

/** Reads what a campaign's file names. Each refuses what it cannot find or use. */
export interface Resolver {
  source(repository: string, rev: string): Promise<Source>;
  scenario(name: string, folder: string | undefined): Promise<{ scenario: Scenario; scenarioPath: string | null }>;
  /** `dataset` is its name, unless it is a single case. */
  cases(
    options: CaseOptions,
    timeout: number,
  ): Promise<{ gradings: Grading[]; instanceFile: string; dataset?: string }>;
  checks(file: string): Promise<Check[]>;
  recordings(
    path: string,
    python: string | undefined,
  ): Promise<{ name: string; file: string; digest: string; source: RecordedSource; python?: string }[]>;
}

export interface Kind<Written, Test> {
  needsConcorde: boolean;
  /** From its fields as they are written to those that a plan keeps. It may stand for several tests. */
  resolve(written: Written, resolver: Resolver): Promise<Test | Test[]>;
  /** Null for an empty repository. */
  source(test: Test): Source | null;
  /** The command that holds it. */
  request(test: Test, context: TrialContext): SingleRequest;
  /** Without a test, for that command on its own. */
  rule(test?: Test): Rule;
}
