// The campaigns in a store.

import { shownArms } from '../../domain/campaign/campaign.js';
import { cellsOfPlan } from '../../domain/campaign/cells.js';
import { replaysOf, replayTally } from '../../domain/campaign/replays.js';
import { lessSaved } from '../../domain/campaign/stop-early.js';
import type { Cell } from '../../domain/campaign/summary.js';
import { dollarsOf } from '../../domain/claude/spending.js';
import { messageOf } from '../../domain/common/errors.js';
import { utcSeconds } from '../../domain/common/time.js';
import type { ListedCampaign, Tally } from '../../domain/results/campaigns.js';
import { sum } from '../../domain/statistics/statistics.js';
import { type Campaign, campaignsIn } from './store.js';
import { stateOf } from './summary.js';
import { attemptsOrDamage } from './trials.js';

function tallyOf(cells: Cell[]): Tally {
  const total = (field: Exclude<keyof Tally, 'rate'>): number => sum(cells.map((cell) => cell[field]));
  const [passed, failed] = [total('passed'), total('failed')];
  const rate = passed + failed === 0 ? null : passed / (passed + failed);
  return { passed, failed, unjudged: total('unjudged'), pending: total('pending'), rate };
}

function entryOf(campaign: Campaign): ListedCampaign {
  const [outline, ledger] = [campaign.outline(), campaign.ledger()];
  const attempts = attemptsOrDamage(campaign);
  const [{ cells }, replays] = [
    lessSaved(outline, ledger, cellsOfPlan(outline, attempts)),
    replaysOf(outline, attempts),
  ];
  return {
    ...{ id: campaign.id, name: outline.name, state: stateOf(ledger), started_at: utcSeconds(ledger.startedAt) },
    ended_at: ledger.endedAt === null ? null : utcSeconds(ledger.endedAt),
    ...tallyOf(cells),
    arms: shownArms(outline).map(({ name, commit }) => ({
      name,
      commit,
      ...tallyOf(cells.filter(({ arm }) => arm === name)),
    })),
    ...(replays.length > 0 && { replays: replayTally(replays) }),
    total_cost_usd: cells.length === 0 ? 0 : dollarsOf(cells.map((cell) => cell.total_cost_usd)),
    directory: campaign.folder,
  };
}

/** Newest first. One that cannot be read hides none of the others. */
export const listCampaigns = (store: string, limit?: number): ListedCampaign[] =>
  campaignsIn(store)
    .reverse()
    .filter((campaign) => campaign.exists)
    .slice(0, limit)
    .map((campaign) => {
      try {
        return entryOf(campaign);
      } catch (error) {
        return { id: campaign.id, state: 'unreadable', detail: messageOf(error) };
      }
    });
