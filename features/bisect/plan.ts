// The plan of a bisection, from a campaign's file.

import { isInScenarioClone, mayBeInstalled } from '../../adapters/concorde/checkout.js';
import { shortCommit } from '../../domain/campaign/bisection-result.js';
import { type Arm, isSample, type Plan } from '../../domain/campaign/campaign.js';
import type { CampaignFile } from '../../domain/campaign/campaign-file.js';
import { E2eError } from '../../domain/common/errors.js';
import { firstOf } from '../../domain/common/text.js';
import { count } from '../../report/shared/words.js';
import type { ParsedCampaign } from '../campaign/file.js';
import { armName, planOf } from '../campaign/plan.js';
import type { CampaignSource } from '../campaign/resolve-test.js';
import { suspectsBetween } from './commits.js';

/** Tests times commits. Each is weighed whenever a trial is chosen. */
const MAX_PROBES = 10_000;

export interface BisectOptions {
  good: string;
  bad: string;
  confidence: number;
  only?: string[];
  arm?: string;
}

const invalid = (why: string): E2eError => new E2eError('invalid_input', why);

/** It lends its models to every commit. */
function armAmong({ arms }: CampaignFile, name: string | undefined): CampaignFile['arms'][number] | undefined {
  if (name === undefined) return arms.find(({ concorde }) => concorde !== false) ?? arms[0];
  const named = arms.find((arm) => armName(arm) === name);
  if (named) return named;
  throw invalid(`The campaign's file has no arm "${name}". It has: ${arms.map(armName).join(', ')}.`);
}

function requireOneKind({ tests }: Plan): void {
  const namesOf = (isPaid: boolean): string =>
    firstOf(tests.filter((test) => isSample(test) === isPaid).map(({ name }) => `"${name}"`));
  if (tests.some(isSample) && !tests.every(isSample))
    throw invalid(
      `A bisection follows either replays (${namesOf(false)}) or paid tests (${namesOf(true)}). Choose with --only.`,
    );
}

export async function bisectionPlan(
  written: ParsedCampaign,
  source: CampaignSource,
  options: BisectOptions,
): Promise<Plan> {
  const { confidence, only } = options;
  const ends = (['good', 'bad'] as const).map((end) => ({
    ...armAmong(written.content, options.arm),
    name: end,
    concorde: options[end],
  }));
  const refusal: ParsedCampaign['refusal'] = ([key, index, ...rest], why, extras) =>
    key === 'arms'
      ? invalid(`--${ends[Number(index)]?.name}: ${why}`)
      : written.refusal(
          [key, index, ...rest].flatMap((part) => part ?? []),
          why,
          extras,
        );
  const content = { ...written.content, arms: ends, repeats: 1, stop_early: false };
  const plan = await planOf({ content, refusal }, source, only);
  requireOneKind(plan);
  const [{ commit: good }, last] = plan.arms as [Arm, Arm];
  const bisection = { good: good ?? '', bad: last.commit ?? '', confidence, chosen: [] };
  const suspects = await suspectsBetween(
    bisection.good,
    bisection.bad,
    plan.tests.some(({ type }) => type === 'dogfood') ? isInScenarioClone : mayBeInstalled,
    last.snapshot ?? plan.checkout ?? '',
    source.caller,
  );
  if (suspects.length * plan.tests.length > MAX_PROBES)
    throw invalid(
      `${plan.tests.length} tests on ${suspects.length} commits are more than ${MAX_PROBES} pairs. Choose tests with --only.`,
    );
  return {
    ...plan,
    name: `bisect ${plan.name}`,
    arms: suspects.map(({ commit }) => ({ ...last, name: shortCommit(commit), commit })),
    bisection: { ...bisection, commits: suspects.map(({ subject, sameFiles }) => ({ subject, sameFiles })) },
  };
}

/** What its user is told at the start. */
export function bisectionNotes({ bisection, tests, concurrency, budget, warnings = [] }: Plan): string[] {
  const suspects = (bisection?.commits.length ?? 1) - 1;
  const isPaid = tests.some(isSample);
  return [
    `Searching ${count(suspects, 'commit')} with ${count(tests.length, 'test')}, up to ${count(concurrency, 'trial')} at a time.`,
    ...(isPaid && budget.dollars === null
      ? ['There is no budget in dollars, and a rare fault may take over a hundred trials.']
      : []),
    ...warnings,
  ];
}
