import { type Ref, SCENARIO_STEPS } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { runSteps } from './prepare.js';
import { holdSession, type SessionInput } from './session.js';
import { doChore, step } from './steps.js';

export function dogfoodPrepare(ref: Ref): Promise<Closed> {
  return asExecution(ref, async () => {
    await step('Make the scenario directory', 'createScenarioDirectory', ref);
    await runSteps(ref, SCENARIO_STEPS);
    await doChore(ref, 'baselines');
  });
}

function evaluateAfter(ref: Ref, work?: () => Promise<void>): Promise<Closed> {
  return asExecution(ref, async () => {
    await step('Set an older evaluation aside', 'retireEvaluation', ref);
    await work?.();
    await doChore(ref, 'evaluation');
  });
}

export const dogfoodRun = (input: SessionInput): Promise<Closed> =>
  evaluateAfter({ id: input.id }, () => holdSession("A headless session works on the scenario's prompt", input));

export const dogfoodEvaluate = (ref: Ref): Promise<Closed> => evaluateAfter(ref);
