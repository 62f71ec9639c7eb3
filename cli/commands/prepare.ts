import type { Command } from 'commander';
import { findCheckout } from '../../activities/concorde/checkout.js';
import { ADOPTION_TASK } from '../../activities/concorde/project.js';
import { admitPrepare, type PrepareOptions, prepareRequest } from '../../activities/prepare/request.js';
import { REVISION } from '../../domain/names.js';
import { execute } from '../execute.js';
import { type FollowOptions, matching, withExample, withFollowOptions, workerModelOption } from '../options.js';
import { replying } from '../reply.js';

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
    replying((context, repository: string, options: PrepareOptions & FollowOptions) => {
      const { environment } = context;
      const request = prepareRequest(repository, options, findCheckout(context.checkout, environment), environment);
      return execute(
        context,
        { request, lease: request.project, admit: () => admitPrepare(request, environment) },
        options,
      );
    }),
  );
}
