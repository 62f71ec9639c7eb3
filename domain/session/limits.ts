// The settings and limits of a session. Times are in seconds, and costs in dollars.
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

/** How Claude Code is launched, for headless and live sessions alike. */
export const sessionSettingsSchema = z.object({
  model: z.string().nullable().default(null),
  /** The user's own CLAUDE.md, skills, hooks and permission mode are kept out. */
  isolated: z.boolean().optional(),
});
export type SessionSettings = z.infer<typeof sessionSettingsSchema>;

export const limitsSchema = totalLimitsSchema.extend({
  rounds: z.number(),
  timeout: z.number(),
  idleTimeout: z.number(),
  waitLimit: z.number(),
  maxCost: z.number().nullable(),
  linger: z.number().default(DEFAULT_LIMITS.linger),
  retries: z.number().default(DEFAULT_LIMITS.retries),
  ...sessionSettingsSchema.shape,
  /** With --no-record. */
  unrecorded: z.boolean().optional(),
});
export type Limits = z.infer<typeof limitsSchema>;

/** A session's cost is reported late, so Claude Code itself must hold it to the total. */
export const sessionCapOf = ({ maxCost, maxTotalCost }: Pick<Limits, 'maxCost' | 'maxTotalCost'>): number | null =>
  maxTotalCost === undefined ? maxCost : Math.min(maxCost ?? maxTotalCost, maxTotalCost);

export const MAX_ROUNDS = 100;
export const MAX_SECONDS = 7 * 86_400;
export const MAX_DOLLARS = 100_000;
export const MAX_TOKENS = 1e12;
export const GRADE_SECONDS = 1800;

export const MAX_SESSIONS = 50;
export const OWNERS_DEFAULTS = { sessions: 2, wake: 180, grace: 20, limit: 600 };

/** Whether a cause says that the subject used up a limit: of time, cost, rounds, or the model's context. */
export const isLimit = (cause: string): boolean =>
  ['timeout', 'wait_exceeded', 'max_cost', 'budget_spent', 'rounds_exhausted', 'prompt_too_long'].includes(cause);

export const seconds = z.number().positive().max(MAX_SECONDS);

export const dollars = z.number().positive().max(MAX_DOLLARS);

export const tokens = z.int().positive().max(MAX_TOKENS);

/** As a campaign file gives them. */
export const writtenLimitsSchema = z
  .strictObject({
    rounds: z.int().min(1).max(MAX_ROUNDS),
    timeout: seconds,
    idle_timeout: seconds,
    linger: seconds,
    wait_limit: seconds,
    retries: z.int().min(0).max(MAX_ROUNDS),
    max_cost: dollars,
    max_total_cost: dollars,
    max_unpriced_tokens: tokens,
  })
  .partial();
