import type { Command } from 'commander';
import { findCheckout, listRepositories } from '../../adapters/concorde/checkout.js';
import type { ResultOf } from '../../domain/results/index.js';
import { withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';

export function addRepos(program: Command): void {
  const command = program.command('repos').description('list the repositories that SWE-bench draws from');
  withExample(command, 'repos --checkout ~/concorde').action(
    replying(({ checkout, environment }) =>
      success({ repositories: listRepositories(findCheckout(checkout, environment)) } satisfies ResultOf<'repos'>),
    ),
  );
}
