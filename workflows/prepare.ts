import { sleep } from '@temporalio/workflow';
import {
  CLONE_STEPS,
  PREPARE_STEPS,
  type PrepareStep,
  type Ref,
  type ScenarioStep,
} from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { longStep, step, untilDone } from './steps.js';

type Steps = Partial<Record<PrepareStep | ScenarioStep, string>>;

export async function runSteps({ id }: Ref, steps: Steps): Promise<void> {
  for (const [name, summary] of Object.entries(steps) as [PrepareStep | ScenarioStep, string][]) {
    await untilDone(summary, async (told, attempt) => {
      if (name === 'fetch' && attempt > 1) await sleep(1000 * (attempt - 1), { summary: 'Give the network a moment' });
      return longStep(told, 'runPrepareStep', { id, step: name, attempt });
    });
  }
}

function makeProject(ref: Ref, steps: Steps): Promise<Closed> {
  return asExecution(ref, async () => {
    await step('Make the directory', 'createProject', ref);
    await runSteps(ref, steps);
    await step('Describe the project', 'describeProject', ref);
  });
}

export const prepare = (ref: Ref): Promise<Closed> => makeProject(ref, PREPARE_STEPS);

/** A project without Concorde. It is only ever a part of another command. */
export const clone = (ref: Ref): Promise<Closed> => makeProject(ref, CLONE_STEPS);
