import { REPAIR_RUNS, type Ref, type RepairRun } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { longStep, step, untilDone } from './steps.js';

export const endTask = ({ id }: Ref, how: 'merge' | 'close', summary: string, ofChecks?: boolean): Promise<void> =>
  untilDone(summary, (told, attempt) => longStep(told, 'endTask', { id, how, attempt, ofChecks }));

async function takeRun({ id }: Ref, run: RepairRun): Promise<'ok' | 'stopped' | 'nothing_to_merge'> {
  for (let attempt = 1; ; attempt += 1) {
    const end = await longStep(REPAIR_RUNS[run], 'takeRepairRun', { id, run, attempt });
    if (end !== 'again') return end;
  }
}

async function playRound(ref: Ref): Promise<void> {
  await untilDone('Open the task', (summary, attempt) => longStep(summary, 'openRepairTask', { ...ref, attempt }));
  for (const run of Object.keys(REPAIR_RUNS) as RepairRun[]) {
    const end = await takeRun(ref, run);
    if (end === 'stopped') return;
    if (end === 'nothing_to_merge') return endTask(ref, 'close', 'Close the task, which has nothing to merge');
  }
  await endTask(ref, 'merge', 'Merge the task');
}

export function repairSpecs(ref: Ref): Promise<Closed> {
  return asExecution(ref, async () => {
    await playRound(ref);
    await step('Describe the round', 'describeRepair', ref);
  });
}
