// Which side a failed headless run and its rerun through the driver point to.
import * as z from 'zod';
import type { Outcome } from './outcome.js';
import { withoutLabel } from './workflow-run.js';

const stepSchema = z.object({ key: z.string(), status: z.string().nullish() });

export const reportSchema = z.object({
  status: z.string(),
  mode: z.enum(['no-ask', 'interactive']).catch('no-ask'),
  steps: z.array(stepSchema).default([]),
  problems: z.array(z.object({ step: z.string(), status: z.string().nullish() })).default([]),
});
export type Report = z.infer<typeof reportSchema>;

/** The steps that did not end ok. One that the workflow stopped at comes first, since the others did not stop it. */
export function failedSteps({ status, steps, problems }: Report): { key: string; status: string | null }[] {
  const all = [...steps, ...problems.map(({ step: key, status }) => ({ key, status }))]
    .filter((step) => step.status !== 'ok')
    .map(({ key, status }) => ({ key: withoutLabel(key), status: status ?? null }));
  return status === 'ok' ? all : all.toReversed();
}

export interface Evidence {
  step: string | null;
  /** Of the headless run. */
  stepStatus: string | null;
  outcome: Outcome | null;
  /** How the driver failed at the same place, or null if it got past it. */
  driverFailure: string | null;
}

export interface Diagnosis {
  side: 'concorde' | 'workflow_runtime' | 'testing_conditions';
  detail: string;
}

export const CAVEAT =
  "One comparison is evidence, not proof: Concorde's workers are models, and may fail once and not again.";

export function diagnosisOf({ step, stepStatus, outcome, driverFailure }: Evidence): Diagnosis {
  const what = step === null ? 'The workflow' : `The step ${step}`;
  if (driverFailure !== null)
    return { side: 'concorde', detail: `${what} fails without Claude Code's workflow runtime too: ${driverFailure}` };
  const passes = `${what} passes through the driver`;
  if (outcome?.status === 'unjudged')
    return {
      side: 'testing_conditions',
      detail: `${passes}, and the headless session could not be held: ${outcome.detail}`,
    };
  const ran = stepStatus === 'failed' || stepStatus === 'blocked';
  const how = ran
    ? `ended ${stepStatus} in Concorde's own run, so a worker that varies would explain it too`
    : 'never got its answer';
  return { side: 'workflow_runtime', detail: `${passes}. Under Claude Code's workflow runtime it ${how}.` };
}
