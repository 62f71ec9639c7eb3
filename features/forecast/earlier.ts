// Finds earlier trials of a plan's tests in the store.
import type { Attempt } from '../../domain/campaign/attempt.js';
import { isSample, type Plan } from '../../domain/campaign/campaign.js';
import { totalCostOf } from '../../domain/campaign/cells.js';
import { sumKnown } from '../../domain/claude/spending.js';
import { groupBy } from '../../domain/common/lists.js';
import { areAlike, type EarlierTrial, type EarlierTrials } from '../../domain/forecast/earlier.js';
import { sum } from '../../domain/statistics/statistics.js';
import { secondsOf } from '../../report/wording.js';
import { definitionOf, type Stored, storedCampaigns, storedDefinition, unlessUnreadable } from '../trend/stored.js';

/** Of each test. Older ones say little about today, and would make every start slower. */
const LATEST_CAMPAIGNS = 10;

function trialsIn({ campaign, outline }: Stored, tests: Set<string>): (EarlierTrial & { test: string })[] {
  const wanted = campaign.attempts().filter(({ test }) => tests.has(test));
  return [...groupBy(wanted, ({ trial }) => trial).values()].flatMap((attempts) => {
    const last = attempts.at(-1) as Attempt;
    const arm = outline.arms.find(({ name }) => name === last.arm);
    if (last.status === 'unjudged' || arm === undefined) return [];
    return {
      ...{ test: last.test, arm, hasPassed: last.status === 'passed' },
      costUsd: sumKnown(attempts.map(totalCostOf)),
      isCostComplete: attempts.every(({ isCostComplete }) => isCostComplete),
      seconds: sum(attempts.map(secondsOf)),
    };
  });
}

export function earlierTrials(plan: Plan, store: string): EarlierTrials {
  const open = new Map(plan.tests.filter(isSample).map((test) => [test.name, { test, campaigns: 0, digest: '' }]));
  const found: ReturnType<typeof trialsIn>[] = [];
  for (const stored of storedCampaigns(store).reverse()) {
    const { campaign, outline } = stored;
    if (!outline.arms.some((arm) => plan.arms.some((planned) => areAlike(arm, planned)))) continue;
    const same = outline.tests.filter(({ name }, index) => {
      const wanted = open.get(name);
      if (wanted === undefined || wanted.campaigns >= LATEST_CAMPAIGNS) return false;
      wanted.digest ||= definitionOf(wanted.test);
      return wanted.digest === storedDefinition(campaign, index);
    });
    if (same.length === 0) continue;
    const trials = unlessUnreadable(campaign, () => trialsIn(stored, new Set(same.map(({ name }) => name))));
    for (const name of new Set(trials.map(({ test }) => test))) {
      const wanted = open.get(name);
      if (wanted) wanted.campaigns += 1;
    }
    found.push(trials);
  }
  return groupBy(found.flat(), ({ test }) => test);
}
