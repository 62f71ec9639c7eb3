import type { Ref } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { runPart } from './parts.js';
import { endTask } from './repair.js';
import { doChore } from './steps.js';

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
}

async function workCase(ref: Ref, { withConcorde, validated, hasEnvironmentStep }: CaseInput): Promise<void> {
  if (!validated) {
    await runPart(ref, 'fetch', 'Fetch the base commit, to validate the case elsewhere');
    await runPart(ref, 'validate', 'Validate the case');
  }
  await runPart(ref, 'prepare', 'Prepare the project');
  if (hasEnvironmentStep) await doChore(ref, 'environment');
  if (withConcorde) {
    if (!(await runPart(ref, 'adopt', 'Adopt the code with the brownfield workflow'))) return;
    await endTask(ref, 'merge', 'Merge the adoption');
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
