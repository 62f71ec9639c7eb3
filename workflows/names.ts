// A name that commands start, and that no exported workflow has, does not compile.
import type { WorkflowName } from '../domain/protocol/protocol.js';
import type * as workflows from './index.js';

export type CommandWorkflows = Pick<typeof workflows, WorkflowName>;
