// Starts a campaign from its plan.
import { join } from 'node:path';
import { type Plan, pairsOf, trialAt, trialCount } from '../../domain/campaign/campaign.js';
import type { JsonObject } from '../../domain/common/json.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { sessionCapOf } from '../../domain/session/limits.js';
import { PLAN_FILE } from '../../features/campaign/fetch.js';
import { admitTrials } from '../../features/campaign/plan.js';
import { digestOf, findStore } from '../../features/campaign/store.js';
import { findService } from '../../worker/service.js';
import { type GateOptions, gatedIfSummary } from '../arguments/gate.js';
import type { FollowOptions } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { type Reply, success } from '../context/reply.js';
import { execute, type Submission } from './execute.js';

const SHOWN_TRIALS = 20;

function describePlan(plan: Plan, onHosts: boolean): JsonObject {
  const { name, arms, repeats, concurrency, budget, retries, limits } = plan;
  const trials = trialCount(plan);
  const first = Array.from({ length: Math.min(trials, SHOWN_TRIALS) }, (_, index) => trialAt(plan, index + 1));
  const skipped = plan.tests.length * arms.length - pairsOf(plan).length;
  const notes = [
    budget.dollars === null && 'There is no budget in dollars.',
    budget.dollars !== null &&
      (plan.checkout === null ? sessionCapOf(limits) : (limits.maxTotalCost ?? null)) === null &&
      concurrency > 1 &&
      `With no limits.${plan.checkout === null ? 'max_cost' : 'max_total_cost'}, trials run one at a time until one has shown what it costs.`,
    plan.checkout !== null &&
      budget.tokens === undefined &&
      'Workers on a model without a price cost $0 as far as can be seen, and only budget.tokens would bound them.',
    plan.checkout !== null && "Each arm is a commit, so the checkout's uncommitted changes are not tested.",
    skipped > 0 && `${skipped} pair(s) of a test that needs Concorde and an arm without it are left out.`,
    ...(plan.warnings ?? []),
    onHosts && 'The trials run on the hosts that serve the store.',
  ];
  return {
    ...{
      name,
      trials,
      tests: plan.tests.map(({ name: test, type }) => ({ name: test, type })),
      arms,
      repeats,
      concurrency,
      budget,
      retries,
      limits,
    },
    first_trials: first.map(({ test, arm, repeat }) => ({ test: plan.tests[test]?.name, arm: arm.name, repeat })),
    notes: notes.filter(Boolean),
  };
}

export function campaignWork({ environment }: Context, request: RequestOf<'campaign run'>, plan: Plan): Submission {
  const admit = (): Promise<void> | undefined => (request.onHosts ? undefined : admitTrials(plan, environment));
  return { request, holds: join(request.store, 'plans', request.plan), admit };
}

export async function startCampaign(
  context: Context,
  plan: Plan,
  options: FollowOptions & GateOptions & { dryRun?: boolean },
): Promise<Reply> {
  const { home, environment, screen } = context;
  const onHosts = Boolean(environment.CONCORDE_E2E_STORE) && (await findService(environment)).outside !== null;
  const described = describePlan(plan, onHosts);
  if (options.dryRun) return success(described);
  for (const line of [`${described.trials} trials, ${plan.concurrency} at a time.`, ...(described.notes as string[])])
    screen.say(line);
  const lanes = Math.min(plan.concurrency, trialCount(plan));
  const request = {
    command: 'campaign run',
    store: findStore(home, environment),
    plan: digestOf(plan),
    campaign: null,
    lanes,
    onHosts,
  } as const;
  const work = { ...campaignWork(context, request, plan), attachments: { [PLAN_FILE]: plan } };
  return gatedIfSummary(screen, await execute(context, work, options), options);
}
