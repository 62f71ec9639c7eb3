// Where a campaign that has ended stands, and what it goes on with: a new budget, more repeats or its unjudged trials.

import type { Attempt } from '../../domain/campaign/attempt.js';
import { type Budget, isSample, MAX_TRIALS, type Outline, trialCount } from '../../domain/campaign/campaign.js';
import { decide, hasWork, type Ledger, reopened, requeueUnjudged, secondsUsed } from '../../domain/campaign/ledger.js';
import { lastAttempts } from '../../domain/campaign/root-causes.js';
import { steer } from '../../domain/campaign/steering.js';
import { requeueSaved } from '../../domain/campaign/stop-early.js';
import { labelOf } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import type { RequestOf } from '../../domain/executions/request.js';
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

export type Additions = Pick<RequestOf<'campaign run'>, 'repeats' | 'unjudged'>;

function unjudgedIn(campaign: Campaign): Attempt[] {
  const cancelled = campaign.cancelled();
  return lastAttempts(campaign.attempts()).filter(
    ({ trial, status }) => status === 'unjudged' && !cancelled.has(trial),
  );
}

/** Trials go repeat by repeat, so those that there are keep their numbers. With repeats asked for, it stops early no more. */
export function outlineToContinue(outline: Outline, { repeats, unjudged }: Additions): Outline {
  const { stopEarly, firstRepeats = outline.repeats } = outline;
  const isAddedTo = stopEarly && (repeats !== undefined || unjudged);
  return {
    ...outline,
    ...(repeats !== undefined && repeats > outline.repeats && { repeats, firstRepeats }),
    ...(isAddedTo && { stopEarly: repeats === undefined, wasAddedTo: true }),
  };
}

/** The ledger with which an execution takes a campaign over. */
export function ledgerToContinue(campaign: Campaign, execution: string, additions: Additions): Ledger {
  const ledger = reopened(campaign.ledger(), execution, Date.now());
  if (additions.unjudged) requeueUnjudged(ledger, unjudgedIn(campaign));
  requeueSaved(ledger);
  steer(ledger, outlineToContinue(campaign.outline(), additions));
  return ledger;
}

/** Refuses what cannot be added. The same command again, after Ctrl-C, asks for nothing new and is let through. */
export function admitAdditions(execution: Execution, { repeats, unjudged }: Additions): void {
  if (repeats === undefined && !unjudged) return;
  const campaign = Campaign.of(execution);
  const [outline, own] = [campaign.outline(), execution.request('campaign run')];
  const refuse = (why: string): never => {
    throw new E2eError('invalid_input', why);
  };
  if (repeats !== undefined && outline.bisection)
    refuse(`${campaign.id} is a bisection, which chooses its own trials and has no repeats.`);
  if (repeats !== undefined && repeats < outline.repeats)
    refuse(`--repeats is the campaign's total, and ${campaign.id} has ${outline.repeats} already. Give more.`);
  if (repeats !== undefined && repeats > outline.repeats && !outline.tests.some(isSample))
    refuse(`${campaign.id} has only replays. Each is played once, so --repeats would add no trial.`);
  const trials = trialCount({ ...outline, repeats: repeats ?? outline.repeats });
  if (trials > MAX_TRIALS) refuse(`That makes ${trials} trials, and a campaign may have ${MAX_TRIALS}.`);
  const isNew =
    (repeats ?? 0) > (own.repeats ?? (outline.stopEarly ? 0 : outline.repeats)) || (unjudged && !own.unjudged);
  if (execution.isOpen && isNew)
    throw new E2eError('project_busy', `${campaign.id} is still running. Add to it once it has ended.`, {
      holder: execution.id,
    });
  if (!execution.isOpen && unjudged && repeats === undefined && campaign.ledger().saved?.length)
    refuse(
      `${campaign.id} stopped early without its unjudged trials. To run them and the saved ones, add --repeats ${outline.repeats}.`,
    );
  if (!execution.isOpen && unjudged && unjudgedIn(campaign).length === 0)
    refuse(`${campaign.id} has no unjudged trial to try again. A failed or a cancelled one never is.`);
}

/** Null if it has a trial left that its budget allows. Otherwise, what its user should be told, if anything. */
export function whyItCannotContinue(execution: Execution, additions: Additions): string[] | null {
  const campaign = Campaign.of(execution);
  if (!campaign.exists) return [];
  const [ledger, stored] = [ledgerToContinue(campaign, execution.id, additions), campaign.outline()];
  const outline = outlineToContinue(stored, additions);
  if (decide(ledger, outline, campaign.budget(), Date.now()) !== 'end') return null;
  if (!hasWork(ledger, outline)) return [];
  const why = `It has used ${usedBy(ledger)}, and needs a larger --budget, --budget-seconds or --budget-tokens to go on.`;
  if (additions.unjudged || outline.repeats > stored.repeats || outline.stopEarly !== stored.stopEarly)
    throw new E2eError('budget_spent', why);
  return [why];
}
