import { dirname, parse } from 'node:path';
import type { Command } from 'commander';
import { campaignJsonSchema } from '../../domain/campaign/campaign-file.js';
import { E2eError } from '../../domain/common/errors.js';
import { readCampaignFile } from '../../features/campaign/file.js';
import { requireCampaign } from '../../features/campaign/find.js';
import { planOf, testsOf } from '../../features/campaign/plan.js';
import type { CampaignSource } from '../../features/campaign/resolve-test.js';
import { realPath } from '../../system/files/paths.js';
import { type GateOptions, withGateOptions } from '../arguments/gate.js';
import { type FollowOptions, withExample, withFollowOptions } from '../arguments/options.js';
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
    replying(async (context, file: string, options: FollowOptions & GateOptions) =>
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
    replying(async (context, name: string, options: FollowOptions & { file?: string }) => {
      const { file } = options;
      const campaign = requireCampaign(context.home, name, context.environment);
      const { execution, endedAt } = campaign.ledger();
      if (endedAt === null)
        throw new E2eError('project_busy', `${campaign.id} is still running. Wait for it, or cancel it.`, {
          holder: execution,
        });
      const tests = file === undefined ? [] : await testsOf(await readCampaignFile(file), sourceOfFile(context, file));
      const names = campaign.outline().tests.map((test) => test.name);
      if (file !== undefined && !tests.some((test) => names.includes(test.name)))
        throw new E2eError(
          'invalid_input',
          `${file} has none of the campaign's tests, which are: ${names.join(', ')}.`,
        );
      return execute(
        context,
        { request: { command: 'campaign rejudge', folder: campaign.folder, tests }, holds: campaign.folder },
        options,
      );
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
