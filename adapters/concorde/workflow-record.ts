import { join } from 'node:path';
import * as z from 'zod';
import type { Run } from '../../domain/concorde/runs.js';
import type { WorkflowStep } from '../../domain/concorde/workflow-run.js';
import { readRecord } from '../../system/files/json.js';
import { taskFolder } from './project.js';
import { unlessDamaged } from './work.js';

const recordSchema = z.object({
  metadata: z.object({ workspace: z.string().optional() }).optional(),
  content: z.object({
    data: z.object({
      steps: z
        .array(z.object({ key: z.string(), run_id: z.string().nullish(), superseded: z.boolean().optional() }))
        .default([]),
      reports: z.array(z.object({ path: z.string() })).default([]),
    }),
  }),
});

export interface WorkflowRecord {
  workspace: string | null;
  steps: WorkflowStep[];
  /** The files of the saved results, oldest first. */
  reports: string[];
}

/** The workflow record of a workspace folder, or null before its first step. */
export function readWorkflowRecord(workspace: string): WorkflowRecord | null {
  const folder = join(workspace, 'workflow');
  const record = readRecord(join(folder, 'trace.json'), recordSchema);
  if (record === null) return null;
  const { steps, reports } = record.content.data;
  return {
    workspace: record.metadata?.workspace ?? null,
    steps: steps.map(({ key, run_id, superseded }) => ({ key, run: run_id ?? null, superseded: superseded ?? false })),
    reports: reports.map(({ path }) => join(folder, path)),
  };
}

export const taskWorkflowRecord = (project: string, task: string): WorkflowRecord =>
  readWorkflowRecord(join(taskFolder(project, task), 'workspace')) ?? { workspace: task, steps: [], reports: [] };

/** The key of each run that is a workflow's step, by the run's id. */
export function stepKeysOf(runs: Pick<Run, 'folder'>[]): Map<string, string> {
  const workspaces = new Set(
    runs.flatMap(({ folder }) => /^(.*)\/workflow\/steps\/[^/]+\/run$/s.exec(folder)?.[1] ?? []),
  );
  const steps = [...workspaces].flatMap((folder) => unlessDamaged(() => readWorkflowRecord(folder)?.steps ?? [], []));
  return new Map(steps.flatMap(({ run, key }) => (run === null ? [] : [[run, key] as const])));
}
