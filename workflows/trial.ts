import { CancellationScope, isCancellation, patched } from '@temporalio/workflow';
import type { TrialInput } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { runPart } from './parts.js';
import { doChore, longStep, step, untilDone } from './steps.js';

async function play({ id, withConcorde, prepares, hasJudge, isScenario }: TrialInput): Promise<void> {
  if (withConcorde) await doChore({ id }, 'build');
  if (prepares && !(await runPart({ id }, 'prepare', 'Prepare a fresh project'))) return;
  const goesOn = await runPart({ id }, 'test', 'Hold the test');
  if (isScenario && goesOn) await runPart({ id }, 'evaluate', 'Evaluate what the session left at its limit');
  if (hasJudge && (goesOn || isScenario))
    await untilDone('The judge looks at the project', (summary, attempt) =>
      longStep(summary, 'runJudge', { id, attempt }),
    );
}

async function accept(id: string): Promise<void> {
  const [host = '', part = ''] = id.split('/');
  const take = (): Promise<void> => step('The host takes the trial', 'acceptTrial', { id: host, part });
  try {
    await take();
  } catch (error) {
    if (!isCancellation(error) || !patched('close-cancelled-acceptance')) throw error;
    // Only a trial that was taken can be closed. One that is never closed would be charged as lost with its host.
    await CancellationScope.nonCancellable(take);
  }
}

/** One attempt at a trial. Closing its execution, however it ends, puts its verdict and evidence into the store. */
export async function trial(input: TrialInput): Promise<Closed> {
  const { id, isRemote, deadline = null } = input;
  if (isRemote) await accept(id);
  const msLeft = input.msLeft ?? (deadline === null ? null : deadline - Date.now());
  return asExecution({ id }, () =>
    msLeft === null ? play(input) : CancellationScope.withTimeout(Math.max(1, Math.ceil(msLeft)), () => play(input)),
  );
}
