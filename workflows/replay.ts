import type { Ref } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { runPart } from './parts.js';
import { doChore, step, untilDone } from './steps.js';

async function play(ref: Ref, summary: string): Promise<void> {
  await doChore(ref, 'replay-stage');
  const { prepares, restores } = await step('Start the recorded model', 'startPlayback', ref);
  if (prepares && !(await runPart(ref, 'prepare', 'Prepare the project anew'))) return;
  if (restores) await doChore(ref, 'replay-restore');
  await runPart(ref, 'test', summary);
}

export function replay(ref: Ref): Promise<Closed> {
  return asExecution(ref, async () => {
    await untilDone('Run the recorded command', async (summary, attempt) => {
      await play(ref, summary);
      return step('See that no process was lost', 'reviewPlayback', { ...ref, attempt });
    });
    await doChore(ref, 'replay-compare');
  });
}
