import type { Ref } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { holdSession, type SessionInput } from './session.js';
import { doChore, longStep, step, untilDone } from './steps.js';

export interface RunInput extends SessionInput {
  via: 'claude' | 'driver';
  reinstalls?: boolean;
}

const throughDriver = ({ id }: Ref): Promise<void> =>
  untilDone('The driver runs the workflow', (summary, attempt) => longStep(summary, 'drive', { id, attempt }));

export function run(input: RunInput): Promise<Closed> {
  const ref = { id: input.id };
  return asExecution(ref, async () => {
    if (input.reinstalls) await doChore(ref, 'reinstall');
    await step('Count the saved results', 'takeBaseline', ref);
    await (input.via === 'claude' ? holdSession('A headless session runs the workflow', input) : throughDriver(ref));
    await step("Take this run's result", 'collectResult', ref);
  });
}
