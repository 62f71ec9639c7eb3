// The last step of a campaign or a bisection.

import type { Bisection } from '../../domain/bisect/schema.js';
import type { Attempt } from '../../domain/campaign/attempt.js';
import { shortCommit } from '../../domain/campaign/bisection-result.js';
import { causeGroupsOf, lastAttempts } from '../../domain/campaign/root-causes.js';
import type { Answer } from '../../domain/common/answer.js';
import { shorten } from '../../domain/common/text.js';
import type { ResultOf } from '../../domain/results/index.js';
import { briefly } from '../../domain/verdicts/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import { bisectionLines } from '../../report/bisection.js';
import { closeLedger } from './settle.js';
import { Campaign } from './store.js';
import { answerWithSummary, readCampaign } from './summary.js';
import { trialId } from './trials.js';

/** The commonest cause of the failures on the commit that was found, or else on any. */
function failureOn(commit: string | null, campaign: Campaign, attempts: Attempt[]): ResultOf<'bisect'>['failure'] {
  const failed = lastAttempts(attempts).filter(
    ({ arm, status }) => status === 'failed' && (commit === null || arm === shortCommit(commit)),
  );
  const [group] = causeGroupsOf(failed);
  return group ? { trial: trialId(campaign, group.results[0].trial), root_cause: briefly(group.rootCause) } : null;
}

function answerWithBisection(execution: Execution, campaign: Campaign): Answer {
  const { summary, attempts } = readCampaign(campaign);
  const { reason, cause, warnings, notice, cells, total_cost_usd } = summary;
  const bisection = summary.bisection as Bisection;
  const { commits: _, state, commit, confidence, candidates, trials, ...rest } = bisection;
  const failure = failureOn(commit, campaign, attempts);
  const advice = failure && [
    `${commit === null ? 'Trials fail' : 'It fails'} with ${failure.root_cause.code}: ${shorten(failure.root_cause.detail, 500)}`,
    `\`concorde-e2e why ${failure.trial}\` says more.`,
  ];
  execution.saveNotes([
    ...bisectionLines(bisection),
    ...[advice, warnings, reason, notice].flatMap((lines) => lines ?? []),
  ]);
  const value = {
    ...{ state, commit, confidence, candidates, trials, cost_usd: cells.length === 0 ? 0 : total_cost_usd, ...rest },
    ...{ failure, campaign: campaign.id, reason, cause, warnings, notice, directory: campaign.folder },
  } satisfies ResultOf<'bisect'>;
  return { value, outcome: summary.state };
}

export async function summarize(execution: Execution): Promise<Answer> {
  const campaign = Campaign.of(execution);
  closeLedger(campaign);
  return campaign.outline().bisection ? answerWithBisection(execution, campaign) : answerWithSummary(execution);
}
