// The limits of a session. Times are in seconds, and costs in dollars.
import * as z from 'zod';

export const DEFAULT_LIMITS = {
  rounds: 4,
  timeout: 86_400,
  idleTimeout: 1800,
  waitLimit: 3600,
  maxCost: null,
  model: null,
  linger: 20,
  retries: 5,
};

/** These count Concorde's workers too. */
export const totalLimitsSchema = z.object({
  maxTotalCost: z.number().optional(),
  /** Of the tokens that workers use at a price of $0. */
  maxUnpricedTokens: z.number().optional(),
});
export type TotalLimits = z.infer<typeof totalLimitsSchema>;

export const limitsSchema = totalLimitsSchema.extend({
  rounds: z.number(),
  timeout: z.number(),
  idleTimeout: z.number(),
  waitLimit: z.number(),
  maxCost: z.number().nullable(),
  model: z.string().nullable().default(null),
  linger: z.number().default(DEFAULT_LIMITS.linger),
  retries: z.number().default(DEFAULT_LIMITS.retries),
  /** The user's own CLAUDE.md, skills, hooks and permission mode are kept out. */
  isolated: z.boolean().optional(),
});
export type Limits = z.infer<typeof limitsSchema>;

/** A session's cost is reported late, so Claude Code itself must hold it to the total. */
export const sessionCapOf = ({ maxCost, maxTotalCost }: Pick<Limits, 'maxCost' | 'maxTotalCost'>): number | null =>
  maxTotalCost === undefined ? maxCost : Math.min(maxCost ?? maxTotalCost, maxTotalCost);

export const MOST_ROUNDS = 100;
export const MOST_SECONDS = 7 * 86_400;
export const MOST_DOLLARS = 100_000;
export const MOST_TOKENS = 1e12;
export const GRADE_SECONDS = 1800;

export const MOST_SESSIONS = 50;
export const OWNERS_DEFAULTS = { sessions: 2, wake: 180, grace: 20, limit: 600 };

/** Whether a cause says that the subject used up a limit: of time, cost, rounds, or the model's context. */
export const isLimit = (cause: string): boolean =>
  ['timeout', 'wait_exceeded', 'max_cost', 'budget_spent', 'rounds_exhausted', 'prompt_too_long'].includes(cause);
