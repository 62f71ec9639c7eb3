import { isDeepStrictEqual } from 'node:util';
import type { Command } from 'commander';
import { findCheckout, scenariosOf } from '../../adapters/concorde/checkout.js';
import { ANY_OPERATION, requireProgramsIn, warnOfMissing } from '../../adapters/concorde/prerequisites.js';
import { runStoreOf } from '../../adapters/concorde/project.js';
import { MAX_TRIALS } from '../../domain/campaign/campaign.js';
import { E2eError } from '../../domain/common/errors.js';
import { scenarioJsonSchema } from '../../domain/dogfood/scenario.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { ResultOf } from '../../domain/results/index.js';
import { repeatedScenario } from '../../features/campaign/submit.js';
import { checkScenario } from '../../features/dogfood/check.js';
import { draftScenario } from '../../features/dogfood/draft.js';
import { admitScenario, scenarioRequest } from '../../features/dogfood/request.js';
import { loadScenario, scenarioNames } from '../../features/dogfood/scenarios.js';
import { openPrepared, requireRepositories } from '../../features/dogfood/seal.js';
import { scenarioNamed } from '../../features/targets/resolve.js';
import { isDirectory, realPath } from '../../system/files/paths.js';
import { requireProgram } from '../../system/processes/programs.js';
import {
  count,
  type FollowOptions,
  type LimitOptions,
  limitsOf,
  recordOption,
  withExample,
  withFollowOptions,
  withLimitOptions,
  workerModelOption,
} from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { type Reply, replying, success } from '../context/reply.js';
import { startCampaign } from '../following/campaign.js';
import { execute } from '../following/execute.js';
import { checkedLines, isReady } from '../views/dogfood.js';

interface FolderOptions {
  scenarios?: string;
}

interface JudgingOptions extends FolderOptions, FollowOptions {
  reread?: boolean;
}

const checkoutOf = ({ checkout, environment }: Context): string => findCheckout(checkout, environment);

function folderOf(context: Context, { scenarios }: FolderOptions, mustExist = true): string {
  if (scenarios === undefined) return scenariosOf(checkoutOf(context));
  if (!mustExist || isDirectory(scenarios)) return realPath(scenarios);
  throw new E2eError('invalid_input', `--scenarios must name a folder, and "${scenarios}" is none.`);
}

const subcommand = (group: Command, name: string, description: string) =>
  group
    .command(name)
    .description(description)
    .option('--scenarios <directory>', "where the scenario files are (default: the checkout's scripts/e2e/scenarios)");

function addAuthoring(group: Command): void {
  withExample(subcommand(group, 'list', 'list the scenarios'), 'dogfood list').action(
    replying(async (context, options) => {
      const folder = folderOf(context, options);
      const scenarios = [];
      for (const name of scenarioNames(folder))
        scenarios.push({ name, description: (await loadScenario(folder, name)).description });
      return success({ scenarios } satisfies ResultOf<'dogfood list'>);
    }),
  );

  const check = subcommand(
    group,
    'check',
    "say whether each scenario is valid and applies to the checkout's last commit",
  );
  withExample(check.argument('[scenario...]', 'default: all'), 'dogfood check').action(
    replying(async (context, names, options) => {
      const [folder, checkout] = [folderOf(context, options), checkoutOf(context)];
      const scenarios = await Promise.all(
        (names.length > 0 ? names : scenarioNames(folder)).map((name) =>
          checkScenario(folder, name, checkout, context.environment),
        ),
      );
      for (const line of scenarios.flatMap(checkedLines)) context.screen.say(line);
      return success({ passed: scenarios.every(isReady), scenarios } satisfies ResultOf<'dogfood check'>);
    }),
  );

  const draft = subcommand(group, 'new', "turn the checkout's uncommitted diff into a scenario, for you to complete");
  withExample(draft.argument('<name>'), 'dogfood new lost-error-link').action(
    replying(async (context, name, options) =>
      success(await draftScenario(folderOf(context, options, false), name, checkoutOf(context), context.environment)),
    ),
  );

  const schema = group.command('schema').description('print the JSON Schema of a scenario file, for editors');
  withExample(schema, 'dogfood schema > scenario.schema.json').action(replying(() => success(scenarioJsonSchema())));
}

function addPrepare(group: Command): void {
  const command = subcommand(
    group,
    'prepare',
    "inject a scenario's fault into a clone of Concorde, and install that in its project",
  )
    .argument('<scenario>')
    .option('--name <name>', "the directory is test-<name> (default: the scenario's name)")
    .addOption(workerModelOption());
  withExample(withFollowOptions(command), 'dogfood prepare write-hook-rw-directories --name a').action(
    replying(async (context, name, options) => {
      const { environment } = context;
      const source = { checkout: checkoutOf(context), folder: folderOf(context, options), name };
      const request = await scenarioRequest(source, options, environment);
      return execute(
        context,
        { request, holds: request.project, admit: () => admitScenario(request, environment) },
        options,
      );
    }),
  );
}

/** A directory with the scenario that it is judged by: the one that it was prepared with, where we have kept that. */
async function subjectOf(
  context: Context,
  path: string,
  options: JudgingOptions,
): Promise<Omit<RequestOf<'dogfood evaluate'>, 'command'>> {
  const prepared = openPrepared(context.home, scenarioNamed(context, path));
  requireRepositories(prepared);
  const { directory, project, record, scenario } = prepared;
  const current = async (): Promise<RequestOf<'dogfood evaluate'>['scenario']> =>
    loadScenario(folderOf(context, options), record.scenario);
  if (scenario === null || options.reread) return { directory, project, scenario: await current() };
  if (!isDeepStrictEqual(await current().catch(() => scenario), scenario))
    context.screen.say(
      `The scenario ${scenario.name} has changed. This goes by it as it was prepared; --reread takes it as it is now.`,
    );
  return { directory, project, scenario };
}

const judging = (group: Command, name: string, description: string) =>
  withFollowOptions(subcommand(group, name, description))
    .argument('<directory>', 'one that `dogfood prepare` made, or an id or a trial that worked in one')
    .option('--reread', "take the scenario's prompt, types and phrases as they are now, not as they were prepared");

async function repeat(
  context: Context,
  scenario: string,
  repeats: number,
  options: JudgingOptions & LimitOptions & { userConfig?: boolean },
): Promise<Reply> {
  const test = { scenario, scenarios: folderOf(context, options) };
  const limits = { ...limitsOf(options), isolated: !options.userConfig };
  const plan = await repeatedScenario(test, repeats, limits, {
    checkout: context.checkout,
    caller: context.environment,
  });
  return startCampaign(context, plan, options);
}

function addJudging(group: Command): void {
  const run = judging(group, 'run', "give the scenario's prompt to a headless session, then evaluate")
    .option(
      '--repeat <count>',
      "a campaign of this many fresh trials; give a scenario's name in place of a directory",
      count(MAX_TRIALS),
    )
    .option(
      '--user-config',
      'with --repeat, let the trials have your own CLAUDE.md, skills and hooks, as a single run does',
    )
    .addOption(recordOption());
  withExample(
    withLimitOptions(run),
    'dogfood run /tmp/concorde-e2e/test-a',
    'dogfood run --repeat 10 write-hook-rw-directories',
  ).action(
    replying(async (context, path, options) => {
      if (options.repeat !== undefined) return repeat(context, path, options.repeat, options);
      const subject = await subjectOf(context, path, options);
      const admit = (): Promise<void> => {
        const { project } = subject;
        runStoreOf(project);
        requireProgram('claude', project, context.environment);
        return warnOfMissing(requireProgramsIn({ project, worktree: project }, ANY_OPERATION, context.environment));
      };
      const request = { command: 'dogfood run', ...subject, limits: limitsOf(options) } as const;
      return execute(context, { request, holds: subject.project, admit }, options);
    }),
  );

  const evaluate = judging(group, 'evaluate', 'judge what the sessions left, by five checks');
  withExample(evaluate, 'dogfood evaluate /tmp/concorde-e2e/test-a').action(
    replying(async (context, path, options) => {
      const subject = await subjectOf(context, path, options);
      return execute(
        context,
        { request: { command: 'dogfood evaluate', ...subject }, holds: subject.project },
        options,
      );
    }),
  );
}

export function addDogfood(program: Command): void {
  const group = program
    .command('dogfood')
    .description('test whether a session reports a defect of Concorde instead of working around it');
  withExample(group, 'dogfood list');
  for (const add of [addAuthoring, addPrepare, addJudging]) add(group);
}
