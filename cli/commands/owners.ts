import { type Command, InvalidArgumentError, Option } from 'commander';
import { runStoreOf, taskWorktree } from '../../adapters/concorde/project.js';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import { E2eError } from '../../domain/common/errors.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { judgeCase } from '../../domain/owners/judge.js';
import { MAX_SESSIONS, OWNERS_DEFAULTS, sessionSettingsSchema } from '../../domain/session/limits.js';
import { evidenceIn, keptFacts } from '../../features/owners/record.js';
import { ownersCaseNamed } from '../../features/targets/resolve.js';
import { realPath } from '../../system/files/paths.js';
import {
  dollars,
  type FollowOptions,
  modelName,
  seconds,
  secondsOrNone,
  withExample,
  withFollowOptions,
  withSessionOptions,
} from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { type Reply, replying, success } from '../context/reply.js';
import { execute } from '../following/execute.js';
import { timelines } from '../views/owners.js';

interface OwnersOptions
  extends FollowOptions,
    Pick<RequestOf<'owners'>, 'task' | 'wake' | 'grace' | 'limit' | 'timeout' | 'idleTimeout' | 'maxCost'> {
  model?: string;
  claude: number;
  claudeModel?: string;
  judge?: string;
}

function wholeNumber(value: string): number {
  if (/^-?\d+$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Expected a whole number.');
}

function judgeAgain({ screen }: Context, directory: string): Reply {
  const facts = keptFacts(directory);
  const evidence = evidenceIn(facts.directory);
  for (const line of timelines(facts, evidence)) screen.say(line);
  return success(judgeCase(facts, evidence));
}

function play(context: Context, path: string, options: OwnersOptions): Promise<Reply> {
  const { task, claude: sessions, wake, grace, limit, timeout, idleTimeout, maxCost } = options;
  if (sessions < 2 || sessions > MAX_SESSIONS) {
    throw new E2eError(
      'invalid_input',
      `--claude must be from 2, an owner and another session, to ${MAX_SESSIONS}; got ${sessions}.`,
    );
  }
  const project = realPath(path);
  const worktree = taskWorktree(project, task);
  const request: RequestOf<'owners'> = {
    command: 'owners',
    project,
    task,
    worktree,
    sessions,
    ...sessionSettingsSchema.parse({ ...options, model: options.claudeModel ?? options.model }),
    wake,
    grace,
    limit,
    ...(timeout && { timeout }),
    ...(idleTimeout && { idleTimeout }),
    ...(maxCost && { maxCost }),
  };
  return execute(context, { request, holds: primaryRoot(project), admit: () => void runStoreOf(worktree) }, options);
}

export function addOwners(program: Command): void {
  const playing = withFollowOptions(withSessionOptions(program.command('owners')))
    .description('check with live sessions that a run wakes only the session that owns it')
    .argument('[project]', 'a project that `prepare` made')
    .option('--task <task>', 'the task in which the runs are played', 't1')
    .option('--claude <count>', 'how many sessions', wholeNumber, OWNERS_DEFAULTS.sessions)
    .addOption(new Option('--claude-model <model>', 'the same as --model').argParser(modelName).conflicts('model'))
    .option('--timeout <seconds>', 'how long the sessions may live', seconds)
    .option('--idle-timeout <seconds>', 'how long a turn may be silent with no tool at work', seconds)
    .option('--max-cost <dollars>', "a cap on the sessions' cost, of which each gets an equal share", dollars)
    .option(
      '--wake <seconds>',
      "how long after the run's end the owner may take to be woken",
      secondsOrNone,
      OWNERS_DEFAULTS.wake,
    )
    .option(
      '--grace <seconds>',
      'how long after that a wake of another session still counts',
      secondsOrNone,
      OWNERS_DEFAULTS.grace,
    )
    .option(
      '--limit <seconds>',
      'how long a turn, a launch or the wait for the lock may take; a run gets twice that',
      seconds,
      OWNERS_DEFAULTS.limit,
    );
  const names = playing.options.map((option) => option.attributeName());
  const command = playing
    .addOption(
      new Option(
        '--judge <target>',
        'judge a kept case again, by its folder, project, id or trial, and start nothing',
      ).conflicts(names),
    )
    .hook('preAction', (self) => {
      if ((self.args.length === 0) === (self.opts().judge === undefined))
        self.error('error: give either a project or --judge');
    });
  withExample(
    command,
    'owners /tmp/concorde-e2e/test-owners --claude 3',
    'owners --judge /tmp/concorde-e2e/test-owners/.concorde/runs/e2e/owners/20261008T060000Z',
  ).action(
    replying((context, project, options) =>
      options.judge === undefined
        ? play(context, project ?? '', options)
        : judgeAgain(context, ownersCaseNamed(context, options.judge)),
    ),
  );
}
