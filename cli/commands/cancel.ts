import type { Command } from 'commander';
import { E2eError } from '../../domain/common/errors.js';
import { Execution } from '../../engine/executions/execution.js';
import { isCampaign, isHalted, latestOf } from '../../features/campaign/resume.js';
import { endAllProcesses } from '../../features/work/end-processes.js';
import { withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';
import { cancel } from '../following/follow.js';
import { entryOf } from '../following/listing.js';

export function addCancel(program: Command): void {
  const command = program
    .command('cancel')
    .description('end an execution and all that it started, and keep its logs')
    .argument('<id>', 'as `status` lists it');
  withExample(command, 'cancel run-20261008-060000-0a1b2c').action(
    replying(async (context, id) => {
      const named = Execution.open(context.home, id);
      if (named.isPart && named.isOpen)
        throw new E2eError('invalid_input', `${id} cannot be cancelled by itself. It is a part of ${named.rootId}.`);
      // A campaign that was resumed is driven by a later execution.
      const execution = !named.isOpen && isCampaign(named) ? latestOf(named) : named;
      if (execution.isOpen) await cancel(context, execution);
      // One that ended by itself may have left runs behind.
      await endAllProcesses(execution);
      // That it was cancelled is all there is to tell. A result that came first still waits for `resume`.
      if (execution.result()?.ending === 'cancelled' || isHalted(execution)) execution.raise('printed');
      return success(entryOf(context, execution));
    }),
  );
}
