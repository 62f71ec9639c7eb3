import * as z from 'zod';

export const workflowStepSchema = z.object({ key: z.string(), run: z.string().nullable(), superseded: z.boolean() });
export type WorkflowStep = z.infer<typeof workflowStepSchema>;

export const withoutLabel = (key: string): string => key.replace(/#.*/, '');
const family = (key: string): string => key.replace(/[:#].*/, '');

/**
 * The keys that name no step. A key is known if the record has it. While the record has no step of its family
 * (`describe` for `describe:<module>`), it is enough that the workflow's script spells the family out.
 */
export function unknownKeys(keys: string[], recorded: WorkflowStep[], script: string): string[] {
  const spelled = new Set(Array.from(script.matchAll(/["'`]([a-z][a-z0-9_.-]*)(?=["'`:])/g), (match) => match[1]));
  return keys.filter((key) => {
    const relatives = recorded.filter((step) => family(step.key) === family(key));
    if (relatives.length === 0) return !spelled.has(family(key));
    return !relatives.some((step) => withoutLabel(step.key) === key);
  });
}

/** The args for a relaunch. Concorde pays for a failed step each time that `retry` names it, so a key that was tried again is dropped. */
export function relaunchArgs(args: WorkflowArgs, stepsSinceStart: WorkflowStep[]): WorkflowArgs {
  const tried = new Set(stepsSinceStart.map((step) => withoutLabel(step.key)));
  return { ...args, retry: args.retry.filter((key) => !tried.has(key)) };
}

/**
 * The steps that were asked for again, and still have their old run. Concorde's report leaves out a step that could not be
 * started if an earlier run of it is on record, so it would pass that one off as new. `failed` has the keys that did not end ok.
 */
export function skippedKeys({ retry, restart }: WorkflowArgs, earlier: WorkflowStep[], failed: string[]): string[] {
  const isSkipped = (key: string, base: string): boolean =>
    (Object.hasOwn(restart, base) && key !== `${base}#${restart[base]}`) ||
    (retry.includes(base) && failed.includes(base));
  return earlier
    .map(({ key, superseded }) => ({ key: key.replace(/@.*/, ''), superseded }))
    .filter(({ key, superseded }) => !superseded && isSkipped(key, withoutLabel(key)))
    .map(({ key }) => withoutLabel(key));
}

export const NO_STEP_RAN =
  'No step ran, so this is the result of earlier runs. --retry <key> runs a failed step again, and --restart <key>=<new label> any step.';

/** Whether a run was meant to try something anew. Any other may rightly find all its steps done. */
export const isSecondTry = ({ reinstall, args }: { reinstall?: string; args: WorkflowArgs }): boolean =>
  reinstall !== undefined || args.retry.length > 0 || Object.keys(args.restart).length > 0;

export interface ReportEvidence {
  status: unknown;
  stepsAdded: number;
  /** How the last workflow that the session launched stood at its end; null if it launched none. */
  launched: string | null;
}

/** A session saves a report by asking for one, whether or not its workflow ran. Says why this one is no result, or null. */
export function whyNoResult({ status, stepsAdded, launched }: ReportEvidence): string | null {
  if (status === 'running') return 'the workflow was still running when the last report was saved';
  if (stepsAdded > 0 || launched === 'completed') return null;
  const fate = launched === null ? 'never launched the workflow' : `launched a workflow that ended as "${launched}"`;
  return `the session ${fate} and no step ran, so the report that it saved is of earlier steps`;
}

export const workflowArgsSchema = z.object({
  module: z.string(),
  mode: z.enum(['no-ask', 'interactive']),
  retry: z.array(z.string()),
  restart: z.record(z.string(), z.string()),
});

export type WorkflowArgs = z.infer<typeof workflowArgsSchema>;
