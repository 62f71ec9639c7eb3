// Where a campaign that has paused or stopped stands, and its new budget.

import type { Budget } from '../../domain/campaign/campaign.js';
import { decide, hasWork, type Ledger, reopened, secondsUsed } from '../../domain/campaign/ledger.js';
import { labelOf } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import { Execution } from '../../engine/executions/execution.js';
import { Campaign } from './store.js';

export interface BudgetOptions {
  budget?: number;
  budgetSeconds?: number;
  budgetTokens?: number;
}

/** The execution that drove a campaign last. */
export function latestOf(execution: Execution): Execution {
  const campaign = Campaign.of(execution);
  const others = Execution.allOpen(execution.home).filter(
    ({ record: { request } }) => request.command === 'campaign run' && request.campaign === campaign.id,
  );
  const id = campaign.exists ? campaign.ledger().execution : execution.id;
  return others[0] ?? (Execution.allIds(execution.home).includes(id) ? Execution.open(execution.home, id) : execution);
}

const usedBy = (ledger: Ledger): string =>
  `$${ledger.chargedUsd.toFixed(3)}${ledger.chargedTokens > 0 ? `, ${ledger.chargedTokens} tokens at a price of $0` : ''} and ${Math.ceil(secondsUsed(ledger, Date.now()))} seconds`;

export function raiseBudget(execution: Execution, options: BudgetOptions): void {
  const { budget: dollars, budgetSeconds: seconds, budgetTokens: tokens } = options;
  const campaign = Campaign.of(execution);
  const [ledger, old] = [campaign.ledger(), campaign.budget()];
  const budget: Budget = {
    dollars: dollars ?? old.dollars,
    seconds: seconds ?? old.seconds,
    tokens: tokens ?? old.tokens,
  };
  const isUsed = (total: number | undefined, used: number): boolean => total !== undefined && total <= used;
  if (
    isUsed(dollars, ledger.chargedUsd) ||
    isUsed(seconds, secondsUsed(ledger, Date.now())) ||
    isUsed(tokens, ledger.chargedTokens)
  )
    throw new E2eError(
      'invalid_input',
      `A budget is the campaign's total, and it has used ${usedBy(ledger)}. Give more.`,
    );
  campaign.setBudget(budget);
}

export const isCampaign = (execution: Execution): boolean => execution.record.request.command === 'campaign run';

/** A campaign that waits to go on. */
export function isHalted(execution: Execution): boolean {
  const answer = isCampaign(execution) && execution.result()?.answer;
  return Boolean(answer && ['paused', 'stopped'].includes(labelOf(answer)));
}

/** Null if it has a trial left that its budget allows. Otherwise, what its user should be told, if anything. */
export function whyItCannotContinue(execution: Execution): string[] | null {
  const campaign = Campaign.of(execution);
  if (!campaign.exists) return [];
  const [ledger, outline] = [reopened(campaign.ledger(), execution.id, Date.now()), campaign.outline()];
  if (decide(ledger, outline, campaign.budget(), Date.now()) !== 'end') return null;
  const advice = 'needs a larger --budget, --budget-seconds or --budget-tokens to go on';
  return hasWork(ledger, outline) ? [`It has used ${usedBy(ledger)}, and ${advice}.`] : [];
}
