// What `campaign run` and `compare` print. Rates and probabilities are from 0 to 1.

export interface Cell {
  test: string;
  arm: string;
  /** Trials, each by its last attempt. Only these two count towards a rate. */
  passed: number;
  failed: number;
  unjudged: number;
  /** Trials that have had no attempt yet. */
  pending: number;
  /** Attempts that were unjudged and were followed by another. */
  retried: number;
  /** Null without a judged trial. */
  rate: number | null;
  /** Wilson's, at 95%. */
  interval: [low: number, high: number] | null;
  /** By k, up to the number of judged trials: the chance that at least one of k passes, and that all of k do. */
  pass_at_k: Record<string, number>;
  pass_all_k: Record<string, number>;
  /** Over all attempts: of the sessions, of the workers, and of both. Null if none is known. */
  cost_usd: number | null;
  workers_cost_usd: number | null;
  total_cost_usd: number | null;
  /** Those that workers used at a price of $0, whose cost is in none of these. */
  unpriced_tokens: number;
  /** Means over the judged trials. */
  mean_cost_usd: number | null;
  mean_workers_cost_usd: number | null;
  mean_total_cost_usd: number | null;
  mean_seconds: number | null;
}

export interface Difference {
  /** Of the candidate, against the baseline. */
  verdict: 'better' | 'worse' | 'too_few_trials';
  baseline: { passed: number; judged: number };
  candidate: { passed: number; judged: number };
  p: number;
  /** Corrected for all the comparisons that were made together. */
  adjusted_p: number;
  /** For `too_few_trials`: the repeats per test and arm, in all, that would probably settle it. */
  repeats_needed: number | null;
}

export interface Comparison extends Omit<Difference, 'baseline' | 'candidate'> {
  /** The arms' names, with their totals over the tests that both have. */
  baseline: Difference['baseline'] & { name: string };
  candidate: Difference['candidate'] & { name: string };
  /** The verdict in a sentence. */
  detail: string;
  /** Each test by itself, where there are several. */
  tests: (Difference & { test: string })[];
}

export interface Summary {
  campaign: string;
  name: string;
  /** `stopped`: by its budget or by a cancel. */
  state: 'running' | 'finished' | 'paused' | 'stopped';
  /** Why it is paused or stopped, and how to go on. */
  reason: string | null;
  /** A sentence that every report of it carries, from CONCORDE_E2E_NOTICE. */
  notice: string | null;
  started_at: string;
  tests: { name: string; type: string }[];
  /** The first is the baseline. `commit` is null for an arm without Concorde. */
  arms: { name: string; commit: string | null; model: string | null }[];
  repeats: number;
  budget: { dollars: number | null; seconds: number | null; tokens?: number };
  totals: { passed: number; failed: number; unjudged: number; pending: number; retried: number };
  /** Of the sessions. */
  cost_usd: number | null;
  /** False if some session's cost is unknown, so that `cost_usd` is a lower bound. */
  cost_complete: boolean;
  workers_cost_usd: number | null;
  /** Of sessions and workers: all that is known. */
  total_cost_usd: number | null;
  /** Those that workers used at a price of $0, whose cost is unknown. */
  unpriced_tokens: number;
  /** What may make the figures mislead. */
  warnings: string[];
  /** An arm without Concorde has no cell for a test that needs it. */
  cells: Cell[];
  /** Each later arm against the first. */
  comparisons: Comparison[];
}
