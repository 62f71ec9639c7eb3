import type { OptionValues } from 'commander';
import { type Command, Option } from 'commander';
import { requireUserSettings } from '../../adapters/claude/user-config.js';
import { runStoreOf } from '../../adapters/concorde/project.js';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Submission } from '../../engine/executions/submission.js';
import { redactorOfHome } from '../../features/evidence/redactor.js';
import { PAST_FILE } from '../../features/session/begin.js';
import { continueRequest } from '../../features/session/continue.js';
import { readPrompt } from '../../features/session/prompt.js';
import { showSession } from '../../features/session/show.js';
import { sessionNamed } from '../../features/targets/resolve.js';
import { existingProject } from '../../system/files/paths.js';
import { requireProgram } from '../../system/processes/programs.js';
import {
  type FollowOptions,
  limitsOf,
  recordOption,
  TARGET,
  withExample,
  withFollowOptions,
  withLimitOptions,
} from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { type Reply, replying, success } from '../context/reply.js';
import { execute } from '../following/execute.js';

const withPromptOptions = <Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
  what: string,
) =>
  command
    .addOption(new Option('--prompt <text>', what).conflicts('promptFile'))
    .option('--prompt-file <file>', 'a UTF-8 file with that text');

function hold(
  context: Context,
  request: RequestOf<'session start' | 'session continue'>,
  options: FollowOptions,
  attachments?: Submission['attachments'],
): Promise<Reply> {
  const { project } = request;
  const admit = async (): Promise<void> => {
    runStoreOf(project);
    requireProgram('claude', project, context.environment);
    if (request.limits.isolated) await requireUserSettings(context.environment);
  };
  return execute(context, { request, holds: primaryRoot(project), admit, attachments }, options);
}

function addStart(session: Command): void {
  const command = withPromptOptions(session.command('start'), 'the first message')
    .description('run a headless Claude Code session, and wake it for the runs that it leaves behind')
    .argument('<project>', 'the directory that it works in')
    .addOption(recordOption())
    .hook('preAction', (self) => {
      const { prompt, promptFile } = self.opts();
      if ((prompt ?? promptFile) === undefined) self.error('error: give either --prompt or --prompt-file');
    });
  withExample(
    withFollowOptions(withLimitOptions(command)),
    'session start /tmp/concorde-e2e/test-requests --prompt-file request.md',
  ).action(
    replying(async (context, path, options) => {
      const project = existingProject(path);
      const prompt = await readPrompt(options);
      return hold(context, { command: 'session start', project, prompt, limits: limitsOf(options) }, options);
    }),
  );
}

function addContinue(session: Command): void {
  const command = session
    .command('continue')
    .description('take a stopped session up again, with new limits')
    .argument('<target>', `the folder that holds session.json; or, for its last session, ${TARGET}`);
  withExample(
    withFollowOptions(
      withLimitOptions(withPromptOptions(command, 'a message, in place of the request to finish its work')),
    ),
    'session continue /tmp/concorde-e2e/test-requests/.concorde/runs/e2e/adopt-claude --max-cost 5',
  ).action(
    replying(async (context, path, options) => {
      const prompt = (options.prompt ?? options.promptFile) === undefined ? null : await readPrompt(options);
      const { request, past } = await continueRequest(
        context.home,
        sessionNamed(context, path),
        prompt,
        limitsOf(options),
      );
      return hold(context, request, options, { [PAST_FILE]: past });
    }),
  );
}

function addShow(session: Command): void {
  const command = session
    .command('show')
    .description("print a session's record with each round's tool calls and texts, also while it runs")
    .argument('<target>', `the folder that holds session.json; or, for its last session, ${TARGET}`);
  withExample(command, 'session show /tmp/concorde-e2e/test-requests/.concorde/runs/e2e/adopt-claude').action(
    replying((context, name) =>
      success(showSession(sessionNamed(context, name), redactorOfHome(context.home, context.environment))),
    ),
  );
}

export function addSession(program: Command): void {
  const session = withExample(
    program.command('session').description('headless sessions'),
    'session start . --prompt "Sum up the Specs."',
  );
  addStart(session);
  addContinue(session);
  addShow(session);
}
