import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, toErrorBody } from '../../domain/common/errors.js';
import type { Execution } from '../../engine/executions/execution.js';
import { endAllProcesses } from '../../features/work/end-processes.js';
import { exists, namesIn } from '../../system/files/paths.js';
import type { Context } from '../context/context.js';
import { until } from './wait.js';

/** How long its workflow may take without closing it, or another of its parts. */
const PATIENCE_MS = 15_000;

const openParts = (execution: Execution): number =>
  namesIn(execution.file('parts')).filter((name) => !exists(execution.file('parts', name, 'result.json'))).length;

async function askWorkflow(context: Context, execution: Execution): Promise<void> {
  let last = { open: openParts(execution), at: performance.now() };
  const isStuck = (): boolean => {
    if (performance.now() - last.at < PATIENCE_MS) return false;
    const open = openParts(execution);
    if (open >= last.open) return true;
    last = { open, at: performance.now() };
    return false;
  };
  const { runtime } = context;
  // A runtime that is up does the work, even if this command's settings name another.
  await Promise.race([runtime.start().catch((error) => runtime.isUp || Promise.reject(error)), sleep(PATIENCE_MS)]);
  await until(context, execution, () => !execution.isOpen || isStuck());
}

const isOnHosts = ({ record: { request } }: Execution): boolean => 'onHosts' in request && request.onHosts;

/**
 * Ends an execution, and frees its project, whether or not the runtime works. It stays open only on a full
 * disk, or if its trials run on hosts that cannot be told.
 */
export async function cancel(context: Context, execution: Execution): Promise<void> {
  try {
    execution.raise('cancel');
    execution.mendEnvironment(context.environment);
    if (execution.isOpen) await askWorkflow(context, execution);
  } catch (error) {
    if (toErrorBody(error).code === 'disk_full' || isOnHosts(execution)) {
      // The spending here need not wait.
      await endAllProcesses(execution);
      throw error;
    }
    context.screen.say(`The runtime cannot close ${execution.id}, so this command does. ${messageOf(error)}`);
  }
  if (!execution.isOpen && exists(execution.file('result.json'))) return;
  const { closeWithoutWorkflow } = await import('../../worker/force-close.js');
  await closeWithoutWorkflow(execution);
}
