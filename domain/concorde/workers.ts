// Concorde's workers: the coding agents that its Operations launch, and what they spent.
import * as z from 'zod';
import { dollarsOf, type Tokens, tokensSchema } from '../claude/spending.js';
import { linkSchema } from './error-chain.js';

/** As results print it. */
export const workerSchema = z
  .object({
    id: z.string(),
    run: z.string().describe('The run that launched it.'),
    operation: z.string().nullable(),
    name: z.string().nullable().describe('What the worker configuration calls it.'),
    modules: z.array(z.string()),
    backend: z.string().nullable(),
    model: z.string().nullable().describe("The project's name for it; local_model is the backend's."),
    local_model: z.string().nullable(),
    status: z.string().describe("Concorde's word, or lost if its run ended before it did."),
    started_at: z.string().nullable(),
    ended_at: z.string().nullable(),
    rounds: z.number().describe('Those that have begun. Only those that have ended have tokens and a cost.'),
    tokens: tokensSchema.nullable(),
    cost_usd: z.number().nullable(),
    unpriced_tokens: z.number().describe('Its tokens at a price of $0, whose cost is unknown.'),
    usage_complete: z.boolean().describe('No round of it is under way, or was cut short before it told its usage.'),
    exit: z.number().nullable().default(null).describe("The agent's exit status in its last round that ended."),
    transient_error: z
      .string()
      .nullable()
      .default(null)
      .describe("The provider's error in that round, if it was a passing one."),
    error: linkSchema.nullable(),
    transcript: z.string().nullable().describe("The agent's own session file, which arrives when the worker ends."),
    folder: z.string(),
  })
  .meta({ id: 'worker' });
export type Worker = z.infer<typeof workerSchema>;

/** What one round of a worker reported. */
export interface WorkerRound {
  session: string | null;
  tokens: Tokens | null;
  costUsd: number | null;
  isCutShort: boolean;
  exit: number | null;
  transientError: string | null;
}

export const tokenCount = (tokens: Tokens | null): number =>
  Object.values(tokens ?? {}).reduce((sum: number, count) => sum + count, 0);

export function sumTokens(all: (Tokens | null)[]): Tokens | null {
  const known = all.flatMap((tokens) => tokens ?? []);
  const total = (kind: keyof Tokens): number => known.reduce((sum, tokens) => sum + tokens[kind], 0);
  return known.length === 0
    ? null
    : {
        input: total('input'),
        output: total('output'),
        cache_read: total('cache_read'),
        cache_write: total('cache_write'),
      };
}

/** Concorde records a Claude worker's cost as Claude Code reports it: as a running total of the session. */
function ownCosts(rounds: WorkerRound[], backend: string | null): (number | null)[] {
  const totals = new Map<string | null, number>();
  return rounds.map(({ session, costUsd }) => {
    if (backend !== 'claude' || session === null || costUsd === null) return costUsd;
    const before = totals.get(session) ?? 0;
    totals.set(session, costUsd);
    return costUsd >= before ? costUsd - before : costUsd;
  });
}

type Usage = Pick<Worker, 'rounds' | 'tokens' | 'cost_usd' | 'unpriced_tokens' | 'usage_complete'>;

export function usageOf(rounds: WorkerRound[], backend: string | null): Usage {
  const unpriced = rounds.filter(({ tokens, costUsd }) => tokenCount(tokens) > 0 && !costUsd);
  const priced = rounds.filter((round) => !unpriced.includes(round));
  const cost = dollarsOf(ownCosts(priced, backend));
  return {
    rounds: rounds.length,
    tokens: sumTokens(rounds.map(({ tokens }) => tokens)),
    cost_usd: unpriced.length > 0 && !cost ? null : cost,
    unpriced_tokens: tokenCount(sumTokens(unpriced.map(({ tokens }) => tokens))),
    usage_complete: rounds.every(({ isCutShort }) => !isCutShort),
  };
}

/** All that is known. Null if no worker has told a cost. */
export const workersCostOf = (workers: Worker[]): number | null => dollarsOf(workers.map(({ cost_usd }) => cost_usd));

export const unpricedTokensOf = (workers: Worker[]): number =>
  workers.reduce((sum, { unpriced_tokens }) => sum + unpriced_tokens, 0);

/** As in "code_to_spec for module.cart". */
export const workerLabel = ({ operation, name, modules }: Worker): string =>
  [operation ?? 'worker', name !== operation && name, modules.length > 0 && `for ${modules.join(', ')}`]
    .filter(Boolean)
    .join(' ');

export const unpricedWarning = (tokens: number): string =>
  `Workers used ${tokens.toLocaleString('en')} tokens at a price of $0. Their cost is unknown, and is in no sum of dollars.`;
