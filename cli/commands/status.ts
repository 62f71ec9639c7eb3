import type { Command } from 'commander';
import { messageOf } from '../../domain/common/errors.js';
import type { ResultOf } from '../../domain/results/index.js';
import { Execution } from '../../engine/executions/execution.js';
import { hostEntries } from '../../features/campaign/hosts.js';
import { findStore } from '../../features/campaign/store.js';
import { withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';
import { allEntries, entryOf } from '../following/listing.js';

export function addStatus(program: Command): void {
  const command = program
    .command('status')
    .description('list the executions, newest first')
    .argument('[id]', 'only this one');
  withExample(command, 'status').action(
    replying(async (context, id) => {
      const { home, runtime, screen } = context;
      // Unfinished work should not stand still unnoticed, as after a reboot. The list does not depend on it.
      if (Execution.openIds(home).length > 0 && !runtime.wasStopped)
        await runtime.revive().catch((error) => screen.say(messageOf(error)));
      const hosts = hostEntries(findStore(home, context.environment));
      return success({
        ...(hosts.length > 0 && { hosts }),
        executions: id === undefined ? allEntries(context) : [entryOf(context, Execution.open(home, id))],
      } satisfies ResultOf<'status'>);
    }),
  );
}
