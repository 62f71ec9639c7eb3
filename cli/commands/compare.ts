import type { Command } from 'commander';
import { compareCampaigns } from '../../features/campaign/compare.js';
import { campaignNamed } from '../../features/targets/resolve.js';
import { savingText } from '../../report/wording.js';
import { gated } from '../arguments/gate.js';
import { withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';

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
    replying(async (context, first, second, options) => {
      const { screen } = context;
      const earlier = campaignNamed(context, first);
      const later = campaignNamed(context, second ?? first);
      const result = compareCampaigns(earlier, second === undefined ? null : later, options);
      const { comparisons, stop_early, notice, warnings } = result;
      for (const line of [
        ...comparisons.map(({ detail }) => detail),
        stop_early && savingText(stop_early),
        ...warnings,
        notice,
      ])
        if (line) screen.say(line);
      return gated(screen, success(result), { cells: [], comparisons }, options);
    }),
  );
}
