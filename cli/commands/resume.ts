import type { Command } from 'commander';
import { MAX_TRIALS } from '../../domain/campaign/campaign.js';
import type { GateOptions } from '../../domain/campaign/gate.js';
import { E2eError } from '../../domain/common/errors.js';
import { MAX_TOKENS } from '../../domain/session/limits.js';
import { Execution } from '../../engine/executions/execution.js';
import { unprintedIds } from '../../engine/executions/finding.js';
import {
  type Additions,
  admitAdditions,
  type BudgetOptions,
  isCampaign,
  latestOf,
  raiseBudget,
} from '../../features/campaign/resume.js';
import { executionIdOf } from '../../features/targets/resolve.js';
import { gatedByVerdict, gatedIfSummary, withGateOptions } from '../arguments/gate.js';
import {
  count,
  dollars,
  type FollowOptions,
  seconds,
  TARGET,
  withExample,
  withFollowOptions,
} from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { type Reply, replying } from '../context/reply.js';
import { continueCampaign } from '../following/campaign.js';
import { follow, resultReply } from '../following/follow.js';
import { entriesFor } from '../following/listing.js';

function onlyPending(context: Context): string {
  const executions = entriesFor(context, unprintedIds(context.home)).filter((entry) => 'printed' in entry);
  const ids = executions.map(({ id }) => id);
  if (ids.length === 1) return ids[0] as string;
  if (ids.length > 1)
    throw new E2eError('ambiguous_execution', `Name the one to resume: ${ids.join(', ')}.`, { executions });
  const detail =
    'No command is unfinished, and every result has been printed. `concorde-e2e status` lists the ids; `resume <id>` prints a result again.';
  throw new E2eError('no_execution', detail, { executions });
}

interface ResumeOptions extends FollowOptions, BudgetOptions, GateOptions, Additions {
  refreshEnv?: boolean;
}

const hasBudget = ({ budget, budgetSeconds, budgetTokens }: BudgetOptions): boolean =>
  (budget ?? budgetSeconds ?? budgetTokens) !== undefined;

function refuseCampaignFlags({ id, record }: Execution, options: ResumeOptions): void {
  const { command } = record.request;
  const isGated =
    options.failOnRegression ||
    (command !== 'run' && options.failUnder !== undefined) ||
    (command !== 'replay' && options.failOnChange);
  if (hasBudget(options) || options.repeats !== undefined || options.unjudged || isGated)
    throw new E2eError(
      'invalid_input',
      `${id} is no campaign, and only a campaign has a budget, repeats, unjudged trials or a gate. A \`run\` takes --fail-under too, and a \`replay\` --fail-on-change.`,
    );
}

async function takeUp(context: Context, execution: Execution, options: ResumeOptions): Promise<Reply> {
  const idle = [options.refreshEnv && '--refresh-env', hasBudget(options) && 'a new budget'].filter(Boolean);
  // It may have ended a moment ago, so its result is not withheld for that.
  if (!execution.isOpen && idle.length > 0)
    context.screen.say(`${execution.id} has ended, so ${idle.join(' or ')} has no effect.`);
  if (!execution.isOpen && !options.detach) return resultReply(context, execution);
  if (execution.mendEnvironment(context.environment))
    context.screen.say("Its environment was damaged. The steps to come get this command's.");
  else if (options.refreshEnv) execution.refreshEnvironment(context.environment);
  if (execution.isOpen) await context.runtime.start();
  return follow(context, execution, options);
}

export function addResume(program: Command): void {
  const command = program
    .command('resume')
    .description("follow an execution to its end, or print a finished one's result again")
    .argument(
      '[target]',
      `${TARGET} (default: the only execution that is unfinished or whose result was never printed)`,
    )
    .option('--refresh-env', "give the steps still to come this command's environment, as for an expired key")
    .option('--budget <dollars>', "a campaign's new total", dollars)
    .option('--budget-seconds <seconds>', "a campaign's new total of time", seconds)
    .option('--budget-tokens <count>', "a campaign's new total of tokens at a price of $0", count(MAX_TOKENS))
    .option(
      '--repeats <total>',
      "a campaign's new number of repeats; the trials that it has are kept",
      count(MAX_TRIALS),
    )
    .option('--unjudged', "try a campaign's unjudged trials again");
  withExample(
    withGateOptions(withFollowOptions(command)),
    'resume',
    'resume run-20261008-060000-0a1b2c --refresh-env',
    'resume campaign-20261008-060000-0a1b2c --repeats 20 --unjudged',
  ).action(
    replying(async (context, name, options) => {
      const named = Execution.open(
        context.home,
        name === undefined ? onlyPending(context) : executionIdOf(context, name),
      );
      if (!isCampaign(named)) {
        refuseCampaignFlags(named, options);
        return gatedByVerdict(context.screen, await takeUp(context, named, options), named, options);
      }
      const execution = latestOf(named);
      admitAdditions(execution, options);
      if (hasBudget(options)) raiseBudget(execution, options);
      const continued = execution.isOpen ? null : await continueCampaign(context, execution, options);
      return gatedIfSummary(context.screen, continued ?? (await takeUp(context, execution, options)), options);
    }),
  );
}
