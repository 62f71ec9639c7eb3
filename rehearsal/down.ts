import { existsSync } from 'node:fs';
import { HOOKS } from '../activities/hooks.js';
import { E2eError } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import type { ResultOf } from '../domain/results/index.js';
import { Execution } from '../engine/executions/execution.js';
import { cancelAllJobs } from '../engine/jobs/start.js';
import { closeExecution } from '../engine/lifecycle/close.js';
import { Runtime } from '../worker/control.js';
import { layoutOf } from './layout.js';
import { stopScriptedModel } from './scripted-model.js';

/** Ends a rehearsal's runtime, its model, and all that its executions started. Its files stay. */
export async function rehearsalDown(directory: string, caller: Environment): Promise<ResultOf<'rehearsal down'>> {
  const layout = layoutOf(directory);
  if (!existsSync(layout.record)) {
    throw new E2eError(
      'invalid_input',
      `${layout.directory} is no rehearsal. Give the directory that \`rehearsal up\` was given.`,
    );
  }
  await new Runtime(layout.state, caller).stop();
  await stopScriptedModel(layout);
  const cancelled = Execution.openIds(layout.state);
  for (const execution of Execution.readable(layout.state, Execution.allIds(layout.state))) {
    // A finished one may have left runs behind on purpose.
    if (execution.isOpen) await closeExecution(HOOKS, execution, { ending: 'cancelled' });
    else await cancelAllJobs(execution);
  }
  return { directory: layout.directory, cancelled };
}
