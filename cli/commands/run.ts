import { type Command, InvalidArgumentError, Option } from 'commander';
import { findCheckout } from '../../adapters/concorde/checkout.js';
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
import { realPath } from '../../system/files/paths.js';
import { limitsOf, matching, withExample, withFollowOptions, withLimitOptions } from '../arguments/options.js';
import { replying } from '../context/reply.js';
import { execute } from '../following/execute.js';

const stepKey = matching(STEP_KEY, "a step's key, such as survey or describe:module.project");

function addRestart(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key = '', label = ''] = /^([^=]*)=(.*)$/.exec(value) ?? [];
  if (STEP_KEY.test(key) && RESTART_LABEL.test(label)) return { ...earlier, [key]: label };
  throw new InvalidArgumentError('Expected <key>=<label>, the label of lower-case letters, digits and hyphens.');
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
    .option('--restart <key=label>', 'run a step anew under a label (repeatable)', addRestart);
  withExample(
    withFollowOptions(withLimitOptions(command)),
    'run /tmp/concorde-e2e/test-requests',
    'run /tmp/concorde-e2e/test-requests --via driver --retry survey',
  ).action(
    replying((context, path, options) => {
      const { via, workflow, task, module, mode, retry = [], restart = {} } = options;
      const project = realPath(path);
      const worktree = taskWorktree(project, task);
      const checkout = via === 'driver' ? findCheckout(context.checkout, context.environment) : null;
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
        limits: limitsOf(options),
      };
      return execute(
        context,
        { request, holds: primaryRoot(project), admit: () => admitRun(request, context.environment) },
        options,
      );
    }),
  );
}
