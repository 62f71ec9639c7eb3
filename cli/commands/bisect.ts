import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { bisectionPlan } from '../../features/bisect/plan.js';
import { readCampaignFile } from '../../features/campaign/file.js';
import { onlyOption, rate, withExample, withFollowOptions } from '../arguments/options.js';
import { replying } from '../context/reply.js';
import { startBisection } from '../following/campaign.js';
import { sourceOfFile } from './campaign.js';

function confidence(value: string): number {
  if (Number(value) > 0.5 && Number(value) <= 0.9999) return rate(value);
  throw new InvalidArgumentError('Expected a probability above 0.5 and up to 0.9999.');
}

export function addBisect(program: Command): void {
  const command = program
    .command('bisect')
    .description('find the commit that made tests fail more often, in as few trials as it can')
    .argument('<file>', "a campaign's file, for its tests, budget, limits and concurrency")
    .requiredOption('--good <rev>', 'a revision of Concorde from before the drop')
    .requiredOption('--bad <rev>', 'a later one that has it, or working-tree')
    .option('--confidence <probability>', 'stop when the answer is this likely', confidence, 0.95)
    .addOption(onlyOption())
    .option('--arm <name>', "the file's arm whose models are used (default: the first with Concorde)");
  withExample(withFollowOptions(command), 'bisect nightly.yaml --good v1.4 --bad main').action(
    replying(async (context, file, options) => {
      const plan = await bisectionPlan(await readCampaignFile(file), sourceOfFile(context, file), options);
      return startBisection(context, { ...plan, file: resolve(file) }, options);
    }),
  );
}
