// What a plan can show, and what it will take.
import { type Plan, pairsOf } from '../../domain/campaign/campaign.js';
import type { Forecast } from '../../domain/campaign/description-schema.js';
import type { Environment } from '../../domain/common/secrets.js';
import { estimateOf } from '../../domain/forecast/estimate.js';
import { powerOf } from '../../domain/forecast/power.js';
import { budgetWarnings, estimateNote, powerNotes, powerWarnings, sameArmsWarning } from '../../report/forecast.js';
import { earlierTrials } from './earlier.js';
import { sameArms } from './same-arms.js';

export async function forecastOf(plan: Plan, store: string, caller: Environment): Promise<Forecast> {
  const same = (await sameArms(plan, caller)).map(sameArmsWarning);
  if (pairsOf(plan).length === 0) return { power: [], estimate: null, warnings: same, notes: [] };
  const earlier = earlierTrials(plan, store);
  const [power, estimate] = [powerOf(plan, earlier), estimateOf(plan, earlier)];
  return {
    power,
    estimate,
    warnings: [...same, ...powerWarnings(power, plan.repeats), ...budgetWarnings(estimate, plan.budget)],
    notes: [...powerNotes(power), estimateNote(estimate, plan.stopEarly)],
  };
}
