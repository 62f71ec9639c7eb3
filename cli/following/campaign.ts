// Starts a campaign or goes on with one, and follows it.

import type { Plan } from '../../domain/campaign/campaign.js';
import { describePlan } from '../../domain/campaign/description.js';
import type { GateOptions } from '../../domain/campaign/gate.js';
import type { Execution } from '../../engine/executions/execution.js';
import { bisectionNotes } from '../../features/bisect/plan.js';
import { type Additions, whyItCannotContinue } from '../../features/campaign/resume.js';
import { findStore } from '../../features/campaign/store.js';
import { continuedCampaign, newCampaign, runsOnHosts } from '../../features/campaign/submit.js';
import { forecastOf } from '../../features/forecast/forecast.js';
import { findService } from '../../worker/service.js';
import { gatedIfSummary } from '../arguments/gate.js';
import type { FollowOptions } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { type Reply, success } from '../context/reply.js';
import { execute, obtain } from './execute.js';
import { follow } from './follow.js';

const hasService = async ({ environment }: Context): Promise<boolean> =>
  (await findService(environment)).outside !== null;

export async function startCampaign(
  context: Context,
  plan: Plan,
  options: FollowOptions & GateOptions & { dryRun?: boolean },
): Promise<Reply> {
  const { home, environment, screen } = context;
  const onHosts = await runsOnHosts(environment, () => hasService(context));
  const described = describePlan(plan, onHosts, await forecastOf(plan, findStore(home, environment), environment));
  if (options.dryRun) return success(described);
  for (const line of [`${described.trials} trials, ${plan.concurrency} at a time.`, ...described.notes])
    screen.say(line);
  return gatedIfSummary(
    screen,
    await execute(context, newCampaign(home, plan, onHosts, environment), options),
    options,
  );
}

/** Null if the campaign has no trial left that its budget allows. */
export async function continueCampaign(
  context: Context,
  execution: Execution,
  options: FollowOptions & Additions,
): Promise<Reply | null> {
  const reasons = whyItCannotContinue(execution, options);
  for (const line of reasons ?? []) context.screen.say(line);
  if (reasons) return null;
  const next = await obtain(
    context,
    continuedCampaign(execution, options, await hasService(context), context.environment),
    options,
  );
  execution.raise('printed');
  return follow(context, next, options);
}

export async function startBisection(context: Context, plan: Plan, options: FollowOptions): Promise<Reply> {
  const { home, environment, screen } = context;
  const onHosts = await runsOnHosts(environment, () => hasService(context));
  for (const line of bisectionNotes(plan)) screen.say(line);
  return execute(context, newCampaign(home, plan, onHosts, environment), options);
}
