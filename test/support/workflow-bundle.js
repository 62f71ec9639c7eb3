// The built workflows, for a worker whose activities are stubs.
import { join } from 'node:path';
import { DefaultLogger, Runtime } from '@temporalio/worker';
import { ROOT } from './stage.js';

Runtime.install({ logger: new DefaultLogger('ERROR') });

export const workflowBundle = { codePath: join(ROOT, 'dist/workflows.js') };

/** What an activity that looks at long work answers when that has ended. */
export const found = (value) => ({ pending: false, found: value });
