import type { Command } from 'commander';
import { E2eError } from '../../domain/common/errors.js';
import { Execution } from '../../engine/executions/execution.js';
import { isKnown } from '../../engine/executions/finding.js';
import { abandon } from '../../engine/lifecycle/abandon.js';
import { isCampaign, isHalted, latestOf } from '../../features/campaign/resume.js';
import { closeLedgersOf } from '../../features/campaign/settle.js';
import { findStore } from '../../features/campaign/store.js';
import { trialId } from '../../features/campaign/trials.js';
import { executionIdOf } from '../../features/targets/resolve.js';
import { findTrial, isExecutionId } from '../../features/targets/target.js';
import { endAllProcesses } from '../../features/work/end-processes.js';
import { damageIn } from '../../system/files/json.js';
import { exists } from '../../system/files/paths.js';
import { TARGET, withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';
import { cancel } from '../following/cancel.js';
import { cancelTrial } from '../following/cancel-trial.js';
import { entriesFor } from '../following/listing.js';

export function addCancel(program: Command): void {
  const command = program
    .command('cancel')
    .description('end an execution, or one trial for good, with all that it started, and keep its logs')
    .argument('<target>', TARGET);
  withExample(command, 'cancel run-20261008-060000-0a1b2c', 'cancel campaign-20261008-060000-0a1b2c/7').action(
    replying(async (context, name) => {
      const { home, screen } = context;
      const isPart = /\/trial-[\d.]+$/.test(name) && isExecutionId(home, name);
      const id = isPart || findTrial(context, name) ? name : executionIdOf(context, name);
      const trial = findTrial(context, id);
      if (trial && !isPart) return success(await cancelTrial(context, trial));
      const damage = damageIn(() => Execution.open(home, id));
      if (damage !== null && isKnown(home, id)) {
        await abandon(home, id);
        closeLedgersOf(findStore(home, context.environment), id);
        screen.say(`${id} is ended, and its logs are kept. It has no result: ${damage}`);
        return success(entriesFor(context, [id])[0]);
      }
      const named = Execution.open(home, id);
      if (named.isPart && named.isOpen) {
        const advice = trial ? ` To stop its trial for good, cancel ${trialId(trial.campaign, trial.trial)}.` : '';
        throw new E2eError(
          'invalid_input',
          `${id} cannot be cancelled by itself. It is a part of ${named.rootId}.${advice}`,
        );
      }
      // A campaign that was resumed is driven by a later execution.
      const execution = !named.isOpen && isCampaign(named) ? latestOf(named) : named;
      if (execution.isOpen || !exists(execution.file('result.json'))) await cancel(context, execution);
      // One that ended by itself may have left runs behind.
      await endAllProcesses(execution);
      const [entry] = entriesFor(context, [execution.id]);
      // That it was cancelled is all there is to tell. A result that came first still waits for `resume`.
      if (entry?.state === 'cancelled' || (entry?.state !== 'unreadable' && isHalted(execution)))
        execution.raise('printed');
      return success(entriesFor(context, [execution.id])[0]);
    }),
  );
}
