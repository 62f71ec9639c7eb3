// What each kind of test must say of itself.
import type { Limits } from '../limits.js';
import type { Request, RequestOf } from '../request.js';
import type { Rule } from '../verdicts/answer.js';
import type { Source } from './fields.js';

/** Where a trial runs on its host, and with what. */
export interface Site {
  /** The trial's own, which is its project unless it is a scenario's. */
  directory: string;
  project: string;
  /** Where its project's one commit is. */
  url: string | null;
  arm: string;
  /** Null on an arm without Concorde. */
  concorde: { checkout: string; workers: Record<string, unknown> } | null;
  /** The task that its preparation opened. */
  task(): Pick<RequestOf<'run'>, 'project' | 'task' | 'worktree'>;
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
  request(test: Test, site: Site): Request;
  /** Without a test, for that command on its own. */
  rule(test?: Test): Rule;
}
