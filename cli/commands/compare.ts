import type { Command } from 'commander';
import type { Attempt } from '../../domain/campaign/attempt.js';
import type { Arm } from '../../domain/campaign/campaign.js';
import type { Side } from '../../domain/campaign/comparison.js';
import { type ArmSetups, setupWarnings } from '../../domain/campaign/setup.js';
import type { Summary } from '../../domain/campaign/summary.js';
import { E2eError } from '../../domain/common/errors.js';
import { requireCampaign } from '../../features/campaign/find.js';
import { type Campaign, digestOf } from '../../features/campaign/store.js';
import { type GateOptions, gated } from '../arguments/gate.js';
import { withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';

interface CompareOptions extends GateOptions {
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
    .filter((test) => digests.has(test.name) && digests.get(test.name) !== digestOf(test))
    .map(({ name }) => `The test "${name}" is not the same in both campaigns, and is compared by its name.`);
}

function unlikeIsolation(earlier: Campaign, later: Campaign): string[] {
  const inheriting = [earlier, later].filter((campaign) => !campaign.outline().limits.isolated);
  return inheriting.length === 1
    ? inheriting.map(({ id }) => `Only the sessions of ${id} had the user's own Claude Code configuration.`)
    : [];
}

export function addCompare(program: Command): void {
  const command = program
    .command('compare')
    .description('say whether an arm, or a campaign, is better, worse, or has too few trials to tell')
    .argument('<campaign>', 'its id or directory')
    .argument('[later-campaign]', 'the one to compare with it')
    .option('--baseline <arm>', 'the arm of the first campaign')
    .option('--candidate <arm>', 'the arm that is compared with it')
    .option('--fail-on-regression', 'exit 3 if a candidate is worse');
  withExample(command, 'compare campaign-20261008-060000-0a1b2c --baseline main --candidate change').action(
    replying(
      async ({ home, environment, screen }, first: string, second: string | undefined, options: CompareOptions) => {
        const [{ setupsOf, sideOf, summaryOf }, { compareAll }] = await Promise.all([
          import('../../features/campaign/summary.js'),
          import('../../domain/campaign/comparison.js'),
        ]);
        const earlier = requireCampaign(home, first, environment);
        const later = requireCampaign(home, second ?? first, environment);
        const [olds, news] = [earlier.attempts(), later.attempts()];
        const [before, after] = [summaryOf(earlier, olds), summaryOf(later, news)];
        const nameOf = (campaign: string, arm: string): string =>
          second === undefined ? arm : `${arm} of ${campaign}`;
        const side = ({ cells, campaign }: Summary, arm: string): Side => sideOf(cells, arm, nameOf(campaign, arm));
        const pairs = armPairs(before, after, options);
        const comparisons = compareAll(
          pairs.map(([old, name]) => ({ baseline: side(before, old), candidate: side(after, name) })),
        );
        if (comparisons.length === 0)
          throw new E2eError(
            'invalid_input',
            'There are no two arms to compare. Give a second campaign, or name them with --baseline and --candidate.',
          );
        const setups = (campaign: Campaign, attempts: Attempt[], name: string): ArmSetups =>
          setupsOf(
            attempts,
            campaign.outline().arms.find((arm) => arm.name === name) as Arm,
            nameOf(campaign.id, name),
          );
        const sides = pairs.map(([old, name]): [ArmSetups, ArmSetups] => [
          setups(earlier, olds, old),
          setups(later, news, name),
        ]);
        const warnings = [
          ...(second === undefined ? [] : [...unlikeTests(earlier, later), ...unlikeIsolation(earlier, later)]),
          ...setupWarnings(sides.flat(), sides),
        ];
        const notice = before.notice ?? after.notice;
        for (const line of [...comparisons.map(({ detail }) => detail), ...warnings, ...(notice ? [notice] : [])])
          screen.say(line);
        return gated(screen, success({ comparisons, notice, warnings }), { cells: [], comparisons }, options);
      },
    ),
  );
}
