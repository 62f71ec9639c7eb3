// What each kind of test must say of itself.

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
}

export interface Kind<Test> {
  needsConcorde: boolean;
  /** Null for an empty repository. */
  source(test: Test): Source | null;
  /** The command that holds it. */
  request(test: Test, context: TrialContext): SingleRequest;
  /** Without a test, for that command on its own. */
  rule(test?: Test): Rule;
}
