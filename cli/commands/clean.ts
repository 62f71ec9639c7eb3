import type { Command } from 'commander';
import type { Cleaning } from '../../domain/results/executions.js';
import type { ResultOf } from '../../domain/results/index.js';
import { hostHome } from '../../engine/executions/home.js';
import { findOld, removeOld } from '../../features/clean/clean.js';
import { matching, withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';

export function addClean(program: Command): void {
  const command = program
    .command('clean')
    .description(
      'list the old test projects that we made, and our state about them, with unused environments and the recordings that were not saved',
    )
    .option('--older-than <days>', 'since their last command ended', matching(/^\d+(\.\d+)?$/, 'a number of days'), '7')
    .option('--yes', 'remove them');
  withExample(command, 'clean --older-than 1 --yes').action(
    replying(async ({ home }, { olderThan, yes = false }) => {
      const found = [home, hostHome(home)].map((one) => findOld(one, Date.now() - Number(olderThan) * 86_400_000));
      const cleaning: Cleaning = {
        projects: found.flatMap(({ projects }) => projects),
        state: found.flatMap(({ state }) => state),
        kept: found.flatMap(({ kept }) => kept),
      };
      if (yes) await removeOld(cleaning);
      return success({ removed: yes, ...cleaning } satisfies ResultOf<'clean'>);
    }),
  );
}
