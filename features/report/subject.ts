// What a report is made of.
import { basename } from 'node:path';
import type { Attempt } from '../../domain/campaign/attempt.js';
import { isReplayTrial } from '../../domain/campaign/campaign.js';
import type { ReportInput } from '../../report/model.js';
import { readCampaign } from '../campaign/summary.js';
import { runningIn, trialId } from '../campaign/trials.js';
import { attemptsOf, runningAttempt, withFullPaths } from '../targets/attempts.js';
import { type Caller, findTarget } from '../targets/target.js';
import { trendUpTo } from '../trend/trend.js';

export function reportSubject(caller: Caller, name: string): ReportInput {
  const [target, madeAt] = [findTarget(caller, name), Date.now()];
  if (target.kind === 'campaign') {
    const { campaign } = target;
    const { summary, attempts: stored } = readCampaign(campaign);
    const attempts = stored.map((attempt) => withFullPaths(campaign, attempt));
    const running = runningIn(campaign).map((one) => runningAttempt(caller.home, campaign, one));
    const trend = trendUpTo(campaign);
    return { title: summary.name, notice: summary.notice, madeAt, summary, attempts, running, trend };
  }
  const attempts = attemptsOf(caller, target);
  const { test, arm, replay } = attempts[0] as Attempt;
  const [title, notice] =
    target.kind === 'trial'
      ? [`${test} with ${arm}: ${trialId(target.campaign, target.trial)}`, target.campaign.outline().notice]
      : [`${test}: ${basename(name)}`, caller.environment.CONCORDE_E2E_NOTICE || null];
  const isReplay =
    target.kind === 'trial'
      ? isReplayTrial(target.campaign.outline(), target.trial)
      : replay !== undefined || (arm === '' && test === 'replay');
  return { title, notice, madeAt, summary: null, attempts, isReplay };
}
