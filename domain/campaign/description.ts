import { sessionCapOf } from '../session/limits.js';
import { outlineSchema, type Plan, pairsOf, replayPairsOf, trialAt, trialCount } from './campaign.js';
import { datasetNames } from './datasets.js';
import type { Description, Forecast } from './description-schema.js';
import { leftOutText } from './left-out.js';

const SHOWN_TRIALS = 20;

export function describePlan(plan: Plan, onHosts: boolean, forecast: Forecast): Description {
  const { name, arms, repeats, concurrency, budget, retries, limits } = plan;
  const trials = trialCount(plan);
  const first = Array.from({ length: Math.min(trials, SHOWN_TRIALS) }, (_, index) => trialAt(plan, index + 1));
  const skipped = plan.tests.length * arms.length - pairsOf(plan).length - replayPairsOf(plan).length;
  const isPaid = pairsOf(plan).length > 0;
  const notes = [
    isPaid && budget.dollars === null && 'There is no budget in dollars.',
    isPaid &&
      budget.dollars !== null &&
      (plan.checkout === null ? sessionCapOf(limits) : (limits.maxTotalCost ?? null)) === null &&
      concurrency > 1 &&
      `With no limits.${plan.checkout === null ? 'max_cost' : 'max_total_cost'}, trials run one at a time until one has shown what it costs.`,
    isPaid &&
      plan.checkout !== null &&
      budget.tokens === undefined &&
      'Workers on a model without a price cost $0 as far as can be seen, and only budget.tokens would bound them.',
    plan.checkout !== null &&
      arms.every(({ snapshot }) => snapshot === undefined) &&
      'Each arm is a commit, so any uncommitted change in the checkout is left out. `concorde: working-tree` takes them in.',
    replayPairsOf(plan).length > 0 &&
      `${replayPairsOf(plan).length} of the trials are replays. Each is played once, costs nothing, and counts towards no rate.`,
    skipped > 0 && `${skipped} pair(s) of a test that needs Concorde and an arm without it are left out.`,
    ...datasetNames(plan).map(
      (dataset) =>
        `${dataset} has ${plan.tests.filter((test) => test.type === 'case' && test.dataset === dataset).length} instance(s). All are validated before the first trial, and the unfit are left out.`,
    ),
    ...(plan.leftOut ?? []).slice(0, SHOWN_TRIALS).map(leftOutText),
    ...(plan.warnings ?? []),
    onHosts && 'The trials run on the hosts that serve the store.',
  ];
  return {
    ...{
      name,
      trials,
      tests: outlineSchema.shape.tests.parse(plan.tests),
      arms,
      repeats,
      concurrency,
      budget,
      retries,
      limits,
    },
    first_trials: first.map(({ test, arm, repeat }) => ({ test: plan.tests[test]?.name ?? '', arm: arm.name, repeat })),
    left_out: plan.leftOut,
    ...forecast,
    notes: [...notes.flatMap((note) => note || []), ...forecast.notes, ...forecast.warnings],
  };
}
