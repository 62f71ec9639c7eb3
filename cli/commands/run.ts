import { type Command, type CommandUnknownOpts, InvalidArgumentError, Option } from 'commander';
import {
  ADOPTION_TASK,
  MODULE_ID,
  RESTART_LABEL,
  ROOT_MODULE,
  STEP_KEY,
  taskWorktree,
} from '../../adapters/concorde/project.js';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import { WORKFLOW_NAME } from '../../domain/common/names.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { admitRun } from '../../features/run/admit.js';
import { checkoutOf, oldCopyWarnings, WARNINGS_FILE } from '../../features/run/old-copy.js';
import { admitReinstall } from '../../features/run/reinstall.js';
import { projectNamed } from '../../features/targets/resolve.js';
import { realPath } from '../../system/files/paths.js';
import { gatedByVerdict, withRateGate } from '../arguments/gate.js';
import {
  limitsOf,
  matching,
  recordOption,
  withExample,
  withFollowOptions,
  withLimitOptions,
} from '../arguments/options.js';
import { replying } from '../context/reply.js';
import { obtain } from '../following/execute.js';
import { follow } from '../following/follow.js';

const stepKey = matching(STEP_KEY, "a step's key, such as survey or describe:module.project");

function addRestart(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key = '', label = ''] = /^([^=]*)=(.*)$/.exec(value) ?? [];
  if (STEP_KEY.test(key) && RESTART_LABEL.test(label)) return { ...earlier, [key]: label };
  throw new InvalidArgumentError('Expected <key>=<label>, the label of lower-case letters, digits and hyphens.');
}

const SESSION_FLAGS = ['--model', '--max-cost', '--rounds', '--idle-timeout', '--linger', '--wait-limit', '--retries'];

/** Scripts pass one set of flags for both ways, so these are warned of and not refused. */
function idleFlags(command: CommandUnknownOpts): string[] {
  const given = command.options
    .filter(
      (option) =>
        SESSION_FLAGS.includes(option.long ?? '') && command.getOptionValueSource(option.attributeName()) === 'cli',
    )
    .map(({ long }) => long);
  return given.length === 0
    ? []
    : [
        `The driver has no session, so ${given.join(', ')} can have no effect. --max-total-cost caps what its workers spend.`,
      ];
}

export function addRun(program: Command): void {
  const command = program
    .command('run')
    .description("run a workflow to its end in a test project's task, and print its result")
    .argument('<project>', 'a project that `prepare` made')
    .addOption(
      new Option('--via <way>', 'a headless Claude Code session, or the driver')
        .choices(['claude', 'driver'])
        .default('claude'),
    )
    .option('--workflow <name>', 'the workflow', matching(WORKFLOW_NAME, "a workflow's name"), 'brownfield')
    .option('--task <task>', 'the task in whose worktree it runs', ADOPTION_TASK)
    .option('--module <id>', 'the Module that it works on', matching(MODULE_ID, "a Module's id"), ROOT_MODULE)
    .addOption(
      new Option('--mode <mode>', 'interactive ends at the first decision')
        .choices(['no-ask', 'interactive'])
        .default('no-ask'),
    )
    .option('--retry <key>', 'run a failed step again (repeatable)', (key, earlier: string[] = []) => [
      ...earlier,
      stepKey(key),
    ])
    .option('--restart <key=label>', 'run a step anew under a label (repeatable)', addRestart)
    .option('--reinstall', 'first build the checkout if it is stale, and install it in the project')
    .addOption(recordOption());
  withExample(
    withRateGate(withFollowOptions(withLimitOptions(command))),
    'run /tmp/concorde-e2e/test-requests',
    'run /tmp/concorde-e2e/test-requests --via driver --fail-under 1',
    'run /tmp/concorde-e2e/test-requests --reinstall --retry survey',
  ).action(
    replying(async (context, name, options) => {
      const { environment, screen } = context;
      const { via, workflow, task, module, mode, retry = [], restart = {} } = options;
      const project = realPath(projectNamed(context, name));
      const worktree = taskWorktree(project, task);
      const checkout = via === 'driver' ? checkoutOf(project, context.checkout, environment) : null;
      const args = { module, mode, retry, restart };
      const request: RequestOf<'run'> = {
        command: 'run',
        project,
        via,
        checkout,
        workflow,
        task,
        worktree,
        args,
        ...(options.reinstall && { reinstall: checkoutOf(project, context.checkout, environment) }),
        limits: limitsOf(options),
      };
      if (options.reinstall) admitReinstall(project);
      const holds = primaryRoot(project);
      const warnings = [
        ...(via === 'driver' ? idleFlags(command) : []),
        ...(options.reinstall ? [] : await oldCopyWarnings(holds, context.checkout, environment)),
      ];
      for (const warning of warnings) screen.say(warning);
      const admit = (): Promise<void> => admitRun(request, environment);
      const attachments = warnings.length > 0 ? { [WARNINGS_FILE]: warnings } : {};
      const execution = await obtain(context, { request, holds, admit, attachments }, options);
      return gatedByVerdict(screen, await follow(context, execution, options), execution, options);
    }),
  );
}
