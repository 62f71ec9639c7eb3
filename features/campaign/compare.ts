// Which arms `compare` sets against each other, and where they differ unfairly.

import type { Attempt } from '../../domain/campaign/attempt.js';
import { type Arm, isSample } from '../../domain/campaign/campaign.js';
import { compareAll } from '../../domain/campaign/comparison.js';
import { samplesAmong } from '../../domain/campaign/replays.js';
import { type ArmSetups, setupWarnings } from '../../domain/campaign/setup.js';
import type { Summary } from '../../domain/campaign/summary.js';
import { E2eError } from '../../domain/common/errors.js';
import type { ResultOf } from '../../domain/results/index.js';
import { type Campaign, digestOf } from './store.js';
import { interferenceIn, setupsOf, sidesOf, summaryOf } from './summary.js';

export interface CompareOptions {
  baseline?: string;
  candidate?: string;
}

function armIn({ campaign, arms }: Summary, name: string): string {
  if (arms.some((arm) => arm.name === name)) return name;
  throw new E2eError(
    'invalid_input',
    `${campaign} has no arm "${name}", only: ${arms.map((arm) => arm.name).join(', ')}.`,
  );
}

/** Within one campaign, each later arm against the first. Between two, arms of the same name, or the only ones. */
function armPairs(before: Summary, after: Summary, { baseline, candidate }: CompareOptions): [string, string][] {
  const names = ({ arms }: Summary, chosen?: string): string[] =>
    chosen === undefined ? arms.map(({ name }) => name) : [chosen];
  const [olds, news] = [
    names(before, baseline).map((name) => armIn(before, name)),
    names(after, candidate).map((name) => armIn(after, name)),
  ];
  const all = olds.flatMap((old) => news.map((name): [string, string] => [old, name]));
  if (before.campaign === after.campaign)
    return all.filter(([old, name]) => old === olds.find((one) => one !== candidate) && old !== name);
  return all.length === 1 ? all : all.filter(([old, name]) => old === name);
}

function unlikeTests(earlier: Campaign, later: Campaign): string[] {
  const digests = new Map(earlier.tests().map((test) => [test.name, digestOf(test)]));
  return later
    .tests()
    .filter((test) => isSample(test) && digests.has(test.name) && digests.get(test.name) !== digestOf(test))
    .map(({ name }) => `The test "${name}" is not the same in both campaigns, and is compared by its name.`);
}

function unlikeIsolation(earlier: Campaign, later: Campaign): string[] {
  const inheriting = [earlier, later].filter((campaign) => !campaign.outline().limits.isolated);
  return inheriting.length === 1
    ? inheriting.map(({ id }) => `Only the sessions of ${id} had the user's own Claude Code configuration.`)
    : [];
}

function roundByRound(earlier: Campaign, later: Campaign): string[] {
  const stopping = [earlier, later].find((campaign) => campaign.outline().stopEarly);
  return stopping
    ? [`${stopping.id} could stop early, so the two are compared round by round, on the rounds that both have.`]
    : [];
}

/** Without a second campaign, the arms of the first are compared. */
export function compareCampaigns(
  earlier: Campaign,
  second: Campaign | null,
  options: CompareOptions,
): ResultOf<'compare'> {
  const later = second ?? earlier;
  const [olds, news] = [earlier.attempts(), later.attempts()];
  const [before, after] = [summaryOf(earlier, olds), summaryOf(later, news)];
  const bisected = [before, after].find(({ bisection }) => bisection)?.campaign;
  if (bisected !== undefined)
    throw new E2eError(
      'invalid_input',
      `${bisected} is a bisection, which chose its trials by their results. \`concorde-e2e report ${bisected}\` shows them.`,
    );
  const unsampled = [before, after].find(({ cells }) => cells.length === 0)?.campaign;
  if (unsampled !== undefined)
    throw new E2eError(
      'invalid_input',
      `${unsampled} has only replays, and so no pass rate to compare. \`concorde-e2e report ${unsampled}\` shows each on each arm.`,
    );
  const nameOf = (campaign: string, arm: string): string => (second === null ? arm : `${arm} of ${campaign}`);
  const oldSide = sidesOf(earlier.outline(), earlier.ledger(), before.cells, olds);
  const newSide = sidesOf(later.outline(), later.ledger(), after.cells, news);
  const pairs = armPairs(before, after, options);
  const comparisons = compareAll(
    pairs.map(([old, name]) => ({
      baseline: oldSide(old, nameOf(earlier.id, old)),
      candidate: newSide(name, nameOf(later.id, name)),
    })),
  );
  if (comparisons.length === 0)
    throw new E2eError(
      'invalid_input',
      `There are no two arms to compare. ${second ? 'None has the same name in both campaigns, so' : 'Give a second campaign, or'} name them with --baseline and --candidate.`,
    );
  const setups = (campaign: Campaign, attempts: Attempt[], name: string): ArmSetups =>
    setupsOf(
      samplesAmong(campaign.outline(), attempts),
      campaign.outline().arms.find((arm) => arm.name === name) as Arm,
      nameOf(campaign.id, name),
    );
  const sides = pairs.map(([old, name]): [ArmSetups, ArmSetups] => [
    setups(earlier, olds, old),
    setups(later, news, name),
  ]);
  const warnings = [
    ...(second === null
      ? []
      : [...unlikeTests(earlier, later), ...unlikeIsolation(earlier, later), ...roundByRound(earlier, later)]),
    ...setupWarnings(sides.flat(), sides),
    ...new Set([...interferenceIn(earlier, olds), ...interferenceIn(later, news)]),
  ];
  const notice = before.notice ?? after.notice;
  return { comparisons, ...(second === null && { stop_early: before.stop_early }), notice, warnings };
}
