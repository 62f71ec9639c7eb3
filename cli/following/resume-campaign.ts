import type { Budget } from '../../domain/campaign/campaign.js';
import { decide, hasWork, type Ledger, reopened, secondsUsed } from '../../domain/campaign/ledger.js';
import { E2eError } from '../../domain/common/errors.js';
import { Execution } from '../../engine/executions/execution.js';
import { Campaign } from '../../features/campaign/store.js';
import { findService } from '../../worker/service.js';
import type { FollowOptions } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import type { Reply } from '../context/reply.js';
import { campaignWork } from './campaign.js';
import { obtain } from './execute.js';
import { follow } from './follow.js';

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

async function requireContinuable(
  { home, environment }: Context,
  execution: Execution,
  { id, folder }: Campaign,
): Promise<void> {
  const judging = Execution.allOpen(home).find(
    ({ record: { request } }) => request.command === 'campaign rejudge' && request.folder === folder,
  );
  if (judging)
    throw new E2eError('project_busy', `${id} is being judged again. Wait for that, or cancel it.`, {
      holder: judging.id,
    });
  if (execution.request('campaign run').onHosts && (await findService(environment)).outside === null)
    throw new E2eError(
      'invalid_input',
      `${id} runs on the hosts of ${execution.record.service}. Set TEMPORAL_ADDRESS as it was then.`,
    );
}

/** Null if the campaign has no trial left that its budget allows. */
export async function continueCampaign(
  context: Context,
  execution: Execution,
  options: FollowOptions,
): Promise<Reply | null> {
  const campaign = Campaign.of(execution);
  if (!campaign.exists) return null;
  const [ledger, outline] = [reopened(campaign.ledger(), execution.id, Date.now()), campaign.outline()];
  if (decide(ledger, outline, campaign.budget(), Date.now()) === 'end') {
    if (hasWork(ledger, outline))
      context.screen.say(
        `It has used ${usedBy(ledger)}, and needs a larger --budget, --budget-seconds or --budget-tokens to go on.`,
      );
    return null;
  }
  await requireContinuable(context, execution, campaign);
  const request = { ...execution.request('campaign run'), campaign: campaign.id };
  const work = campaignWork(context, request, { ...outline, tests: campaign.tests() });
  const next = await obtain(context, work, options);
  execution.raise('printed');
  return follow(context, next, options);
}
