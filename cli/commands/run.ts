import { type Command, InvalidArgumentError, Option } from 'commander';
import { findCheckout } from '../../activities/concorde/checkout.js';
import {
  ADOPTION_TASK,
  MODULE_ID,
  RESTART_LABEL,
  ROOT_MODULE,
  STEP_KEY,
  taskWorktree,
} from '../../activities/concorde/project.js';
import { realPath } from '../../activities/files/paths.js';
import { primaryRoot } from '../../activities/git/primary-root.js';
import { admitRun } from '../../activities/run/admit.js';
import { WORKFLOW_NAME } from '../../domain/names.js';
import type { RequestOf, WorkflowArgs } from '../../domain/request.js';
import { execute } from '../execute.js';
import {
  type FollowOptions,
  type LimitOptions,
  limitsOf,
  matching,
  withExample,
  withFollowOptions,
  withLimitOptions,
} from '../options.js';
import { replying } from '../reply.js';

interface RunOptions
  extends FollowOptions,
    LimitOptions,
    Pick<WorkflowArgs, 'module' | 'mode'>,
    Partial<Pick<WorkflowArgs, 'retry' | 'restart'>> {
  via: 'claude' | 'driver';
  workflow: string;
  task: string;
}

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
    replying((context, path: string, options: RunOptions) => {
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
        { request, lease: primaryRoot(project), admit: () => admitRun(request, context.environment) },
        options,
      );
    }),
  );
}
