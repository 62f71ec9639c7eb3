import type { Command } from 'commander';
import { requireTaskId } from '../../adapters/concorde/project.js';
import { registeredModules } from '../../adapters/concorde/tasks.js';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import { totalLimitsSchema } from '../../domain/session/limits.js';
import { admitRepair } from '../../features/repair/task.js';
import { existingProject } from '../../system/files/paths.js';
import { recordOption, withExample, withFollowOptions, withTotalLimitOptions } from '../arguments/options.js';
import { replying } from '../context/reply.js';
import { execute } from '../following/execute.js';

export function addRepairSpecs(program: Command): void {
  const command = program
    .command('repair-specs')
    .description('review and repair the adopted Specs once, in a task of its own')
    .argument('<project>', 'a project that has adopted Concorde')
    .option('--modules <ids>', 'separated by commas (default: every Module)')
    .option('--task <task>', 'the task to open', 'repair-specs')
    .option('--retry', 'pay again for the review or repair at which an earlier round of this task stopped')
    .addOption(recordOption());
  withExample(withFollowOptions(withTotalLimitOptions(command)), 'repair-specs /tmp/concorde-e2e/test-requests').action(
    replying((context, path, options) => {
      const project = existingProject(path);
      const { task, retry = false } = options;
      requireTaskId(task);
      const modules = options.modules ? options.modules.split(',') : registeredModules(project);
      const limits = totalLimitsSchema.parse(options);
      const request = {
        command: 'repair-specs',
        project,
        task,
        modules,
        retry,
        ...(Object.keys(limits).length > 0 && { limits }),
        ...(!options.record && { unrecorded: true }),
      } as const;
      const admit = (): Promise<void> => admitRepair(request, context.environment);
      return execute(context, { request, holds: primaryRoot(project), admit }, options);
    }),
  );
}
