import type { Ref } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { step } from './steps.js';

export function trust(ref: Ref): Promise<Closed> {
  return asExecution(ref, () => step('Mark the projects as trusted', 'trustProjects', ref));
}
