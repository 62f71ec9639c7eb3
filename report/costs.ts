// Costs as every format words them: sessions and workers together, and how they split.

import type { Attempt } from '../domain/campaign/attempt.js';
import { totalCostOf } from '../domain/campaign/cells.js';
import type { Cell, Summary } from '../domain/campaign/summary.js';
import { sumKnown } from '../domain/claude/spending.js';
import { unpricedTokensOf, type Worker } from '../domain/concorde/workers.js';
import { count } from './shared/words.js';
import { dollars } from './wording.js';

export interface Cost {
  total: string;
  /** Null where there were no workers. */
  split: string | null;
}

interface Figures {
  total: number | null;
  sessions: number | null;
  areSessionsComplete: boolean;
  workers: number | null;
  areWorkersComplete: boolean;
  unpricedTokens: number;
}

function worded({ total, sessions, areSessionsComplete, workers, areWorkersComplete, unpricedTokens }: Figures): Cost {
  const isKnown = areWorkersComplete && unpricedTokens === 0;
  const unpriced = unpricedTokens > 0 ? `, with ${count(unpricedTokens, 'token')} at $0` : '';
  const split = `${sessions === null && areSessionsComplete ? 'no session' : `sessions ${dollars(sessions, areSessionsComplete)}`}, workers ${dollars(workers, isKnown)}${unpriced}`;
  return { total: dollars(total, areSessionsComplete && isKnown), split: workers === null && isKnown ? null : split };
}

const areComplete = (attempts: Attempt[]): boolean =>
  attempts.every(({ workers = [] }) => workers.every(({ usage_complete }) => usage_complete));

/** Of one attempt, or of all that a trial took. */
export const attemptCost = (...attempts: Attempt[]): Cost =>
  worded({
    total: sumKnown(attempts.map(totalCostOf)),
    sessions: sumKnown(attempts.map(({ costUsd }) => costUsd)),
    areSessionsComplete: attempts.every(({ isCostComplete }) => isCostComplete),
    workers: sumKnown(attempts.map(({ workersCostUsd }) => workersCostUsd)),
    areWorkersComplete: areComplete(attempts),
    unpricedTokens: unpricedTokensOf(attempts.flatMap(({ workers }) => workers ?? [])),
  });

/** Of a judged trial. */
export const meanCost = (cell: Cell): Cost =>
  worded({
    total: cell.mean_total_cost_usd,
    sessions: cell.mean_cost_usd,
    areSessionsComplete: true,
    workers: cell.mean_workers_cost_usd,
    areWorkersComplete: cell.unpriced_tokens === 0,
    unpricedTokens: 0,
  });

export const campaignCost = (summary: Summary, attempts: Attempt[]): Cost =>
  worded({
    total: summary.total_cost_usd,
    sessions: summary.cost_usd,
    areSessionsComplete: summary.cost_complete,
    workers: summary.workers_cost_usd,
    areWorkersComplete: areComplete(attempts),
    unpricedTokens: summary.unpriced_tokens,
  });

/** As "$1.30 (sessions $0.50, workers $0.80)". */
export const costText = ({ total, split }: Cost): string => (split === null ? total : `${total} (${split})`);

export const workerCost = ({
  cost_usd,
  usage_complete,
  unpriced_tokens,
}: Pick<Worker, 'cost_usd' | 'usage_complete' | 'unpriced_tokens'>): string =>
  dollars(cost_usd, usage_complete && unpriced_tokens === 0);
