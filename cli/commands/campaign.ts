import { dirname, parse, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { campaignJsonSchema } from '../../domain/campaign/campaign-file.js';
import { E2eError } from '../../domain/common/errors.js';
import { redactJson } from '../../domain/common/secrets.js';
import { trialEntrySchema } from '../../domain/results/campaigns.js';
import type { ResultOf } from '../../domain/results/index.js';
import { readCampaignFile } from '../../features/campaign/file.js';
import { requireCampaign } from '../../features/campaign/find.js';
import { listCampaigns } from '../../features/campaign/list.js';
import { planOf } from '../../features/campaign/plan.js';
import type { CampaignSource } from '../../features/campaign/resolve-test.js';
import { type Campaign, findStore } from '../../features/campaign/store.js';
import { rejudgedCampaign } from '../../features/campaign/submit.js';
import { stateOf } from '../../features/campaign/summary.js';
import { failedTests, trialEntries } from '../../features/campaign/trials.js';
import { redactorOfHome } from '../../features/evidence/redactor.js';
import { campaignNamed } from '../../features/targets/resolve.js';
import { realPath } from '../../system/files/paths.js';
import { withGateOptions } from '../arguments/gate.js';
import { count, MAX_LISTED, onlyOption, recordOption, withExample, withFollowOptions } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { replying, success } from '../context/reply.js';
import { startCampaign } from '../following/campaign.js';
import { execute } from '../following/execute.js';

export const sourceOfFile = ({ checkout, environment: caller }: Context, file: string): CampaignSource => ({
  name: parse(file).name,
  folder: dirname(realPath(file)),
  checkout,
  caller,
});

function fileOf(earlier: Campaign | null): string {
  const file = earlier?.outline().file;
  if (file !== undefined) return file;
  throw new E2eError(
    'invalid_input',
    `${earlier?.id} does not name the file that it was read from. Give a campaign file.`,
  );
}

function addRun(group: Command): void {
  const command = group
    .command('run')
    .description('run each test with each arm, again and again, within a budget')
    .argument('[file]', 'YAML or JSON (default: with --failed-in, the file of that campaign as it is now)')
    .option('--dry-run', 'print the plan, and run nothing')
    .addOption(onlyOption())
    .addOption(
      new Option('--failed-in <campaign>', 'only the tests of which a trial failed in that campaign').conflicts('only'),
    )
    .addOption(recordOption())
    .hook('preAction', (self) => {
      if (self.args.length === 0 && self.opts().failedIn === undefined)
        self.error("error: missing required argument 'file'");
    });
  withExample(
    withFollowOptions(withGateOptions(command)),
    'campaign run nightly.yaml --dry-run',
    'campaign run --failed-in campaign-20261008-060000-0a1b2c',
  ).action(
    replying(async (context, given, options) => {
      const earlier = options.failedIn === undefined ? null : campaignNamed(context, options.failedIn);
      const [only, file] = [earlier ? failedTests(earlier) : options.only, given ?? fileOf(earlier)];
      const plan = await planOf(await readCampaignFile(file), sourceOfFile(context, file), only);
      const limits = { ...plan.limits, ...(!options.record && { unrecorded: true }) };
      return startCampaign(context, { ...plan, limits, file: resolve(file) }, options);
    }),
  );
}

function addTrials(group: Command): void {
  const command = group
    .command('trials')
    .description("list a campaign's trials with their causes, those that run or wait too")
    .argument('<campaign>', 'its id or directory')
    .addOption(new Option('--status <status>', 'only these').choices(trialEntrySchema.shape.status.options));
  withExample(command, 'campaign trials campaign-20261008-060000-0a1b2c --status failed').action(
    replying((context, name, { status }) => {
      const campaign = campaignNamed(context, name);
      const entries = trialEntries(context.home, campaign).filter((trial) => trial.status === (status ?? trial.status));
      const trials = redactJson(entries, redactorOfHome(context.home, context.environment));
      return success({
        campaign: campaign.id,
        state: stateOf(campaign.ledger()),
        trials,
      } satisfies ResultOf<'campaign trials'>);
    }),
  );
}

function addList(group: Command): void {
  const command = group
    .command('list')
    .description('list the campaigns with their names, dates and pass rates, newest first')
    .option('--limit <count>', 'only the newest so many', count(MAX_LISTED));
  withExample(command, 'campaign list --limit 5').action(
    replying(({ home, environment }, { limit }) =>
      success({ campaigns: listCampaigns(findStore(home, environment), limit) } satisfies ResultOf<'campaign list'>),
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
  for (const add of [addRun, addList, addTrials, addRejudge]) add(group);
  const schema = group.command('schema').description('print the JSON Schema of a campaign file, for editors');
  withExample(schema, 'campaign schema > campaign.schema.json').action(replying(() => success(campaignJsonSchema())));
}
