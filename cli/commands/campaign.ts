import { dirname, parse } from 'node:path';
import type { Command } from 'commander';
import { readCampaignFile } from '../../activities/campaign/file.js';
import { requireCampaign } from '../../activities/campaign/find.js';
import { planOf, testsOf } from '../../activities/campaign/plan.js';
import type { Setting } from '../../activities/campaign/resolve-test.js';
import { realPath } from '../../activities/files/paths.js';
import { campaignJsonSchema } from '../../domain/campaign-file.js';
import { E2eError } from '../../domain/errors.js';
import { startCampaign } from '../campaigning.js';
import type { Context } from '../context.js';
import { execute } from '../execute.js';
import { type GateOptions, withGateOptions } from '../gate.js';
import { type FollowOptions, withExample, withFollowOptions } from '../options.js';
import { replying, success } from '../reply.js';

const settingOf = ({ checkout, environment: caller }: Context, file: string): Setting => ({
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
      startCampaign(context, await planOf(await readCampaignFile(file), settingOf(context, file)), options),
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
      const tests = file === undefined ? [] : await testsOf(await readCampaignFile(file), settingOf(context, file));
      const names = campaign.outline().tests.map((test) => test.name);
      if (file !== undefined && !tests.some((test) => names.includes(test.name)))
        throw new E2eError(
          'invalid_input',
          `${file} has none of the campaign's tests, which are: ${names.join(', ')}.`,
        );
      return execute(
        context,
        { request: { command: 'campaign rejudge', folder: campaign.folder, tests }, lease: campaign.folder },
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
