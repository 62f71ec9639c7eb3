// The requests that start a campaign, go on with one, or judge one again, with all that they refuse.

import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Plan } from '../../domain/campaign/campaign.js';
import { mostTrials } from '../../domain/campaign/campaign.js';
import { campaignFileSchema } from '../../domain/campaign/campaign-file.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Limits } from '../../domain/session/limits.js';
import { Execution } from '../../engine/executions/execution.js';
import type { Submission } from '../../engine/executions/submission.js';
import { PLAN_FILE } from './fetch.js';
import type { ParsedCampaign } from './file.js';
import { readCampaignFile } from './file.js';
import { admitTrials, planOf, testsOf } from './plan.js';
import type { CampaignSource } from './resolve-test.js';
import type { Additions } from './resume.js';
import { Campaign, digestOf, findStore } from './store.js';
import { gradingFile, gradingsToValidate } from './validation.js';

function submissionOf(request: RequestOf<'campaign run'>, plan: Plan, caller: Environment): Submission {
  const admit = (): Promise<void> | undefined => (request.onHosts ? undefined : admitTrials(plan, caller));
  return { request, holds: join(request.store, 'plans', request.plan), admit };
}

/** `hasService`: the caller names a Temporal service of its own. */
export const runsOnHosts = async (caller: Environment, hasService: () => Promise<boolean>): Promise<boolean> =>
  Boolean(caller.CONCORDE_E2E_STORE) && hasService();

export function newCampaign(home: string, plan: Plan, onHosts: boolean, caller: Environment): Submission {
  const [store, lanes] = [findStore(home, caller), Math.min(plan.concurrency, mostTrials(plan))];
  // The same plan from another file is the same work.
  const digest = digestOf({ ...plan, file: undefined });
  const request = {
    command: 'campaign run',
    store,
    plan: digest,
    campaign: null,
    lanes,
    onHosts,
    ...(plan.bisection && { bisects: true }),
  } as const;
  const gradings = [...gradingsToValidate(plan.tests, onHosts).values()];
  // Unlike a trial, a validation keeps a processor busy, and one that times out costs its instance.
  const atOnce = Math.min(plan.concurrency, gradings.length, availableParallelism());
  const validation = { count: gradings.length, lanes: atOnce, attempts: plan.retries + 1 };
  return {
    ...submissionOf({ ...request, ...(gradings.length > 0 && { validation }) }, plan, caller),
    attachments: {
      [PLAN_FILE]: plan,
      ...Object.fromEntries(gradings.map((grading, index) => [gradingFile(index + 1), grading])),
    },
  };
}

/** For a campaign whose last execution has ended. */
export function continuedCampaign(
  execution: Execution,
  { repeats, unjudged }: Additions,
  hasService: boolean,
  caller: Environment,
): Submission {
  const [campaign, earlier] = [Campaign.of(execution), execution.request('campaign run')];
  const { id, folder } = campaign;
  const judging = Execution.allOpen(execution.home).find(
    ({ record: { request } }) => request.command === 'campaign rejudge' && request.folder === folder,
  );
  if (judging)
    throw new E2eError('project_busy', `${id} is being judged again. Wait for that, or cancel it.`, {
      holder: judging.id,
    });
  if (earlier.onHosts && !hasService)
    throw new E2eError(
      'invalid_input',
      `${id} runs on the hosts of ${execution.record.service}. Set TEMPORAL_ADDRESS as it was then.`,
    );
  const outline = campaign.outline();
  const lanes = Math.min(outline.concurrency, mostTrials({ ...outline, repeats: repeats ?? outline.repeats }));
  const { command, store, plan, onHosts, bisects } = earlier;
  const additions = { ...(repeats !== undefined && { repeats }), ...(unjudged && { unjudged }) };
  const request = { command, store, plan, campaign: id, lanes, onHosts, ...(bisects && { bisects }), ...additions };
  return submissionOf(request, { ...outline, tests: campaign.tests() }, caller);
}

/** `file` is a campaign file whose tests take the place of those of the same name. */
export async function rejudgedCampaign(
  campaign: Campaign,
  file: { path: string; source: CampaignSource } | null,
): Promise<Submission> {
  const { execution, endedAt } = campaign.ledger();
  if (endedAt === null)
    throw new E2eError('project_busy', `${campaign.id} is still running. Wait for it, or cancel it.`, {
      holder: execution,
    });
  const tests = file ? await testsOf(await readCampaignFile(file.path), file.source) : [];
  const names = campaign.outline().tests.map((test) => test.name);
  if (file && !tests.some((test) => names.includes(test.name)))
    throw new E2eError(
      'invalid_input',
      `${file.path} has none of the campaign's tests, which are: ${names.join(', ')}.`,
    );
  return { request: { command: 'campaign rejudge', folder: campaign.folder, tests }, holds: campaign.folder };
}

/** The campaign of `dogfood run --repeat`. */
export async function repeatedScenario(
  test: { scenario: string; scenarios: string },
  repeats: number,
  limits: Limits,
  { checkout, caller }: Pick<CampaignSource, 'checkout' | 'caller'>,
): Promise<Plan> {
  const arms = [{ model: limits.model ?? undefined }];
  const content = campaignFileSchema.parse({ tests: [{ type: 'dogfood', ...test }], repeats, arms });
  const refusal: ParsedCampaign['refusal'] = (_path, why, extras) =>
    E2eError.relay({ code: 'invalid_input', detail: why, ...(extras?.cause as object) });
  return { ...(await planOf({ content, refusal }, { name: test.scenario, folder: '.', checkout, caller })), limits };
}
