import { createRequire } from 'node:module';
import type { Command } from 'commander';
import { messageOf } from '../../domain/common/errors.js';
import type { HostEntry } from '../../domain/results/executions.js';
import type { ResultOf } from '../../domain/results/index.js';
import { Execution } from '../../engine/executions/execution.js';
import { newestIds } from '../../engine/executions/finding.js';
import { sharedQueueOf } from '../../features/campaign/assignment.js';
import { findStore } from '../../features/campaign/store.js';
import { executionIdOf } from '../../features/targets/resolve.js';
import { packageFile } from '../../system/files/package.js';
import type * as listing from '../../worker/hosts/list.js';
import { findService } from '../../worker/service.js';
import { count, MAX_LISTED, TARGET, withExample } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { replying, success } from '../context/reply.js';
import { entriesFor } from '../following/listing.js';

function chosen(context: Context, name: string | undefined, limit: number | undefined): string[] {
  const { home } = context;
  if (name !== undefined) return [executionIdOf(context, name)];
  return limit === undefined ? Execution.allIds(home) : newestIds(home, limit);
}

/** Only a team's service knows its hosts. The executions are listed without it too. */
async function hostsOf({ home, environment, screen }: Context): Promise<HostEntry[]> {
  if (!environment.CONCORDE_E2E_STORE) return [];
  try {
    const { outside, namespace } = await findService(environment);
    if (outside === null) return [];
    const { askForHosts } = createRequire(import.meta.url)(packageFile('dist/host-list.cjs')) as typeof listing;
    return await askForHosts(environment, namespace, sharedQueueOf(findStore(home, environment)));
  } catch (error) {
    screen.say(`The hosts cannot be listed, as Temporal does not answer: ${messageOf(error)}`);
    return [];
  }
}

export function addStatus(program: Command): void {
  const command = program
    .command('status')
    .description('list the executions, newest first')
    .argument('[target]', `only this one: ${TARGET}`)
    .option('--limit <count>', 'only the newest so many', count(MAX_LISTED));
  withExample(command, 'status', 'status --limit 5').action(
    replying(async (context, name, { limit }) => {
      const { home, runtime, screen } = context;
      // Unfinished work should not stand still unnoticed, as after a reboot. The list does not depend on it.
      if (Execution.openIds(home).length > 0 && !runtime.wasStopped)
        await runtime.revive().catch((error) => screen.say(messageOf(error)));
      const hosts = await hostsOf(context);
      return success({
        ...(hosts.length > 0 && { hosts }),
        executions: entriesFor(context, chosen(context, name, limit)).slice(0, limit),
      } satisfies ResultOf<'status'>);
    }),
  );
}
