import type { Ref } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { runPart } from './parts.js';
import { endTask } from './repair.js';
import { doChore, longStep } from './steps.js';

export function grade({ id, builds }: Ref & { builds?: boolean }): Promise<Closed> {
  return asExecution({ id }, async () => {
    if (builds) await doChore({ id }, 'environment');
    await doChore({ id }, 'grade');
  });
}

export interface CaseInput extends Ref {
  withConcorde: boolean;
  validated?: boolean;
  /** Older histories lack it. */
  hasEnvironmentStep?: boolean;
  configuresChecks?: boolean;
}

async function configureChecks(ref: Ref): Promise<void> {
  for (let attempt = 1; ; attempt += 1) {
    const opened = await longStep("Open a task for the project's checks", 'openChecksTask', { ...ref, attempt });
    if (opened === 'no_checks') return;
    if (opened === 'done') break;
  }
  for (let attempt = 1; ; attempt += 1) {
    const how = await longStep('Run the checks, and deliver those that pass', 'deliverChecks', { ...ref, attempt });
    if (how !== 'again') return endTask(ref, how, 'End the task for the checks', true);
  }
}

async function workCase(
  ref: Ref,
  { withConcorde, validated, hasEnvironmentStep, configuresChecks }: CaseInput,
): Promise<void> {
  if (!validated) {
    await runPart(ref, 'fetch', 'Fetch the base commit, to validate the case elsewhere');
    await runPart(ref, 'validate', 'Validate the case');
  }
  await runPart(ref, 'prepare', 'Prepare the project');
  if (hasEnvironmentStep) await doChore(ref, 'environment');
  if (withConcorde) {
    if (!(await runPart(ref, 'adopt', 'Adopt the code with the brownfield workflow'))) return;
    await endTask(ref, 'merge', 'Merge the adoption');
    if (configuresChecks) await configureChecks(ref);
    await runPart(ref, 'repair', 'Repair the Specs');
  }
  await runPart(ref, 'work', 'A headless session works on the problem statement');
  await runPart(ref, 'grade', 'Grade main');
}

export function caseRun(input: CaseInput): Promise<Closed> {
  const { id } = input;
  return asExecution({ id }, async () => {
    await workCase({ id }, input);
    await doChore({ id }, 'case-record');
  });
}
