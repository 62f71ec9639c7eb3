import type { Command } from 'commander';
import { findCheckout } from '../../adapters/concorde/checkout.js';
import { ADOPTION_TASK } from '../../adapters/concorde/project.js';
import { REVISION } from '../../domain/common/names.js';
import { admitPrepare, prepareRequest } from '../../features/prepare/request.js';
import { matching, withExample, withFollowOptions, workerModelOption } from '../arguments/options.js';
import { replying } from '../context/reply.js';
import { execute } from '../following/execute.js';

const revision = matching(REVISION, 'a tag, a branch or a commit');

export function addPrepare(program: Command): void {
  const command = program
    .command('prepare')
    .description('make a test project: fetch a revision, install Concorde, initialize it and open a task')
    .argument('<repository>', 'owner/name on GitHub')
    .requiredOption('--rev <revision>', 'a tag, a branch or a full commit id', revision)
    .option('--name <name>', "the project is test-<name> (default: the repository's name)")
    .option('--task <task>', 'the task to open', ADOPTION_TASK)
    .option('--any', 'allow a repository that SWE-bench does not name')
    .option('--python <interpreter>', "the interpreter for the project's checks")
    .addOption(workerModelOption());
  withExample(withFollowOptions(command), 'prepare psf/requests --rev v2.31.0').action(
    replying((context, repository, options) => {
      const { environment } = context;
      const request = prepareRequest(repository, options, findCheckout(context.checkout, environment), environment);
      return execute(
        context,
        { request, holds: request.project, admit: () => admitPrepare(request, environment) },
        options,
      );
    }),
  );
}
