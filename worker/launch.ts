// How Temporal is asked to start the workflow of an execution.
import type { WorkflowStartOptions } from '@temporalio/client';
import { code, launchOf } from '../domain/executions/launch.js';
import { SEARCH_ATTRIBUTES, WORKFLOW_TASK_TIMEOUT } from '../domain/protocol/protocol.js';
import type { Execution } from '../engine/executions/execution.js';

export function startOptions(
  execution: Execution,
  taskQueue: string,
  withAttributes: boolean,
): [type: string, options: WorkflowStartOptions] {
  const { id, project, record } = execution;
  const { type, input, summary } = execution.redact(launchOf(id, record.request));
  const attributes = {
    [SEARCH_ATTRIBUTES.command]: record.request.command,
    [SEARCH_ATTRIBUTES.project]: project?.slice(-255),
  };
  return [
    type,
    {
      workflowId: id,
      taskQueue,
      args: [input],
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT,
      staticSummary: summary,
      staticDetails: `${project ? `Project: ${code(project)}\n\n` : ''}Follow it with ${code(`concorde-e2e resume ${id}`)}.`,
      typedSearchAttributes: Object.entries(withAttributes ? attributes : {}).flatMap(([name, value]) =>
        value ? { key: { name, type: 'KEYWORD' as const }, value } : [],
      ),
    },
  ];
}
