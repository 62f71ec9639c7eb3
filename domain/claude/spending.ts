// What a session cost. Claude Code reports running totals, which must never be added up.
import * as z from 'zod';
import { isObject, type JsonObject } from '../common/json.js';

const TOKENS = {
  input: 'inputTokens',
  output: 'outputTokens',
  cache_read: 'cacheReadInputTokens',
  cache_write: 'cacheCreationInputTokens',
} as const;
type Kind = keyof typeof TOKENS;
const KINDS = Object.keys(TOKENS) as Kind[];

export const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  cache_read: z.number(),
  cache_write: z.number(),
});
export type Tokens = z.infer<typeof tokensSchema>;

/** Null is unknown. */
const spentSchema = z.object({ cost_usd: z.number().nullable(), tokens: tokensSchema.nullable() });
export type Spent = z.infer<typeof spentSchema>;

export const UNKNOWN: Spent = { cost_usd: null, tokens: null };

const byKind = (count: (kind: Kind) => number): Tokens =>
  Object.fromEntries(KINDS.map((kind) => [kind, count(kind)])) as Tokens;

export const amountOf = (value: unknown): number | null =>
  typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : null;

/** The totals that a result event gives, its agents' included. */
export function totalsOf({ total_cost_usd, modelUsage }: JsonObject): Spent {
  const models = isObject(modelUsage) ? Object.values(modelUsage).filter(isObject) : null;
  const count = (kind: Kind): number =>
    (models ?? []).reduce((sum, model) => sum + (amountOf(model[TOKENS[kind]]) ?? 0), 0);
  return { cost_usd: amountOf(total_cost_usd), tokens: models && byKind(count) };
}

/** Before this version, a resumed process counted from zero. */
const CARRIES_TOTALS_SINCE = '2.1.277';

export const carriesTotals = (version: string | null): boolean =>
  version === null || version.localeCompare(CARRIES_TOTALS_SINCE, 'en', { numeric: true }) >= 0;

/** A process's last word on its spending. */
export const meterSchema = z.object({
  totals: spentSchema,
  /** Its totals began at those that the process before it had saved. */
  carried: z.boolean(),
  /** It spent nothing after that word. */
  final: z.boolean(),
  /** It saved its totals for the next process, which one that is killed outright does not. */
  saved: z.boolean(),
  /** It never began, and so left the totals as they were. */
  idle: z.boolean().optional(),
});
export type Meter = z.infer<typeof meterSchema>;

interface Account {
  rounds: (number | null)[];
  total: number | null;
  complete: boolean;
}

function account(meters: Meter[], read: (totals: Spent) => number | null): Account {
  // `counter` is what the next process will begin at, as far as we know it. `banked` is all that is not in it.
  let [counter, banked, isCounterKnown, isAnyKnown, isAnyLost] = [0, 0, true, false, false];
  const rounds = meters.map(({ totals, carried, final, saved, idle }) => {
    if (idle) return null;
    const reading = read(totals);
    if (!carried || (reading !== null && reading < counter)) {
      isAnyLost ||= !isCounterKnown;
      [counter, banked, isCounterKnown] = [0, banked + counter, true];
    }
    const isKnown = reading !== null && final;
    const own = isKnown && isCounterKnown ? reading - counter : null;
    isAnyKnown ||= reading !== null;
    if (saved) [counter, isCounterKnown] = [reading ?? counter, isKnown];
    else [banked, isAnyLost] = [banked + (reading ?? counter) - counter, isAnyLost || !isKnown];
    return own === null ? null : Number(own.toFixed(9));
  });
  return { rounds, total: isAnyKnown ? banked + counter : null, complete: isAnyKnown && isCounterKnown && !isAnyLost };
}

export interface Spending {
  rounds: Spent[];
  /** All that is known. Unless `complete`, more was spent. */
  total: Spent;
  complete: boolean;
}

export function spendingOf(meters: Meter[]): Spending {
  const cost = account(meters, ({ cost_usd }) => cost_usd);
  const counts = Object.fromEntries(
    KINDS.map((kind) => [kind, account(meters, ({ tokens }) => tokens?.[kind] ?? null)]),
  ) as Record<Kind, Account>;
  const spent = (pick: (from: Account) => number | null | undefined): Spent => ({
    cost_usd: pick(cost) ?? null,
    tokens: (pick(counts.input) ?? null) === null ? null : byKind((kind) => pick(counts[kind]) ?? 0),
  });
  return {
    rounds: meters.map((_, index) => spent(({ rounds }) => rounds[index])),
    total: spent(({ total }) => total),
    complete: cost.complete,
  };
}

/** Null if none of them is known. */
export const sumKnown = (amounts: unknown[]): number | null =>
  amounts.map(amountOf).reduce((sum, amount) => (amount === null ? sum : (sum ?? 0) + amount), null);

/** As `sumKnown`, without the last digits that adding fractions leaves. */
export function dollarsOf(amounts: unknown[]): number | null {
  const sum = sumKnown(amounts);
  return sum === null ? null : Number(sum.toFixed(9));
}
