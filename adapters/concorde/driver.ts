// Concorde's stand-in for Claude Code's workflow runtime.

import { parseObject } from '../../domain/common/json.js';
import type { WorkflowArgs } from '../../domain/concorde/workflow-run.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { readText } from '../../system/files/json.js';
import { launcherOf, workflowScript } from './project.js';

export function driverInput({ project, worktree, workflow }: RequestOf<'run'>, args: WorkflowArgs): string {
  return JSON.stringify({
    script: workflowScript('driver', project, worktree, workflow),
    args,
    outcomes: {},
    report: null,
    execute: { cwd: worktree, concorde: launcherOf(worktree) },
  });
}

/** What the workflow's script threw, or null. The driver exits 0 all the same. */
export function scriptError(log: string): string | null {
  const error = parseObject(readText(log) ?? '')?.error;
  if (!error) return null;
  return typeof error === 'string' ? error : JSON.stringify(error);
}
