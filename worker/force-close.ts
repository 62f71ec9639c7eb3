import { HOOKS } from '../activities/hooks.js';
import type { Execution } from '../engine/executions/execution.js';
import { closeExecution } from '../engine/lifecycle/close.js';
import { becomeCloser } from '../engine/lifecycle/closer.js';
import { stopComponent } from './components.js';
import { RuntimeFiles } from './records.js';

/** Does what a cancelled workflow does last, for a command that cannot wait for that. */
export async function closeWithoutWorkflow(execution: Execution): Promise<void> {
  becomeCloser(execution);
  // It may be in the middle of closing it. The supervisor starts another, and no work is lost by that.
  await stopComponent(new RuntimeFiles(execution.home), 'worker');
  await closeExecution(HOOKS, execution, { ending: 'cancelled' });
}
