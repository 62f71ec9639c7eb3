// The record of one round of review and repair.
import * as z from 'zod';
import { isObject, type JsonObject, textOrNull } from '../common/json.js';

const stepSchema = z.object({
  step: z.string(),
  run: z.string().nullable(),
  status: z.string().nullable(),
  summary: z.string().nullable(),
  verdict: z.unknown().optional(),
  error: z.unknown().optional(),
});
export type RepairStep = z.infer<typeof stepSchema>;

export const repairSchema = z.object({
  worktree: z.string(),
  baseCommit: z.string(),
  /** The runs that the task had before this command, oldest first. */
  inherited: z.array(z.string()),
  steps: z.array(stepSchema),
  changedNothing: z.boolean().optional(),
});
export type Repair = z.infer<typeof repairSchema>;

export function stepOf(step: string, { run_id, status, summary, output, error }: JsonObject): RepairStep {
  return {
    step,
    run: textOrNull(run_id),
    status: textOrNull(status),
    summary: textOrNull(summary),
    ...(isObject(output) && 'verdict' in output && { verdict: output.verdict }),
    ...(error ? { error } : {}),
  };
}

/** Why a task with nothing to merge is closed. */
export function closingNote([review, repair]: RepairStep[]): string {
  return repair
    ? `The repair ${repair.run} changed nothing after the review ${review?.run}.`
    : `The review ${review?.run} accepted the Specs as they are.`;
}
