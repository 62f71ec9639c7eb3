import type { Ref } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { runPart } from './parts.js';
import { doChore } from './steps.js';

export const diagnose = (ref: Ref): Promise<Closed> =>
  asExecution(ref, () => runPart(ref, 'rerun', 'Rerun the failed step through the driver'));

export const doctor = (ref: Ref): Promise<Closed> =>
  asExecution(ref, async () => {
    await runPart(ref, 'prepare', 'Prepare the sample project');
    await doChore(ref, 'assumptions');
  });
