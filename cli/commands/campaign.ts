import { dirname, parse } from 'node:path';
import type { Command } from 'commander';
import { campaignJsonSchema } from '../../domain/campaign/campaign-file.js';
import { readCampaignFile } from '../../features/campaign/file.js';
import { requireCampaign } from '../../features/campaign/find.js';
import { planOf } from '../../features/campaign/plan.js';
import type { CampaignSource } from '../../features/campaign/resolve-test.js';
import { rejudgedCampaign } from '../../features/campaign/submit.js';
import { realPath } from '../../system/files/paths.js';
import { withGateOptions } from '../arguments/gate.js';
import { withExample, withFollowOptions } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { replying, success } from '../context/reply.js';
import { startCampaign } from '../following/campaign.js';
import { execute } from '../following/execute.js';

const sourceOfFile = ({ checkout, environment: caller }: Context, file: string): CampaignSource => ({
  name: parse(file).name,
  folder: dirname(realPath(file)),
  checkout,
  caller,
});

function addRun(group: Command): void {
  const command = group
    .command('run')
    .description('run each test with each arm, again and again, within a budget')
    .argument('<file>', 'YAML or JSON')
    .option('--dry-run', 'print the plan, and run nothing');
  withExample(withFollowOptions(withGateOptions(command)), 'campaign run nightly.yaml --dry-run').action(
    replying(async (context, file, options) =>
      startCampaign(context, await planOf(await readCampaignFile(file), sourceOfFile(context, file)), options),
    ),
  );
}

function addRejudge(group: Command): void {
  const command = group
    .command('rejudge')
    .description('evaluate and grade the kept trials again, with no session')
    .argument('<campaign>', 'its id or directory')
    .option('--file <file>', 'take the judges and expectations of the tests of the same name from this campaign file');
  withExample(withFollowOptions(command), 'campaign rejudge campaign-20261008-060000-0a1b2c').action(
    replying(async (context, name, options) => {
      const { file } = options;
      const campaign = requireCampaign(context.home, name, context.environment);
      const changes = file === undefined ? null : { path: file, source: sourceOfFile(context, file) };
      return execute(context, await rejudgedCampaign(campaign, changes), options);
    }),
  );
}

export function addCampaign(program: Command): void {
  const group = withExample(
    program.command('campaign').description('many trials, for a pass rate and a comparison'),
    'campaign run nightly.yaml',
  );
  addRun(group);
  addRejudge(group);
  const schema = group.command('schema').description('print the JSON Schema of a campaign file, for editors');
  withExample(schema, 'campaign schema > campaign.schema.json').action(replying(() => success(campaignJsonSchema())));
}
