// Which side a failed headless run and its rerun through the driver point to.

import * as z from 'zod';
import { excerpt } from '../common/errors.js';
import { firstOf } from '../common/text.js';
import { blameOf, RUNNER_KILLED, WORKER_KILLED, workerOn } from '../concorde/blame.js';
import { type Link, linkSchema } from '../concorde/error-chain.js';
import type { Worker } from '../concorde/workers.js';
import { withoutLabel } from '../concorde/workflow-run.js';
import type { Outcome } from '../session/outcome.js';
import { rootCauseSchema } from '../verdicts/verdict.js';

const ending = { status: z.string().nullish(), run_id: z.string().nullish().catch(null) };

export const reportSchema = z.object({
  status: z.string(),
  mode: z.enum(['no-ask', 'interactive']).catch('no-ask'),
  steps: z.array(z.object({ key: z.string(), ...ending })).default([]),
  problems: z.array(z.object({ step: z.string(), ...ending, error: linkSchema.nullish().catch(null) })).default([]),
});
export type Report = z.infer<typeof reportSchema>;

export interface FailedStep {
  key: string;
  status: string | null;
  run: string | null;
  error: Link | null;
}

/** The steps that did not end ok. One that the workflow stopped at comes first, since the others did not stop it. */
export function failedSteps({ status, steps, problems }: Pick<Report, 'status' | 'steps' | 'problems'>): FailedStep[] {
  const all = [...steps, ...problems.map((problem) => ({ ...problem, key: problem.step }))]
    .filter((step) => step.status !== 'ok')
    .map(({ key, status, run_id }) => ({
      key: withoutLabel(key),
      status: status ?? null,
      run: run_id ?? null,
      error: problems.find(({ step }) => step === key)?.error ?? null,
    }));
  return status === 'ok' ? all : all.toReversed();
}

/** What a failed step's error chain shows. */
export const findingSchema = z.object({
  side: z.enum(['concorde', 'machine', 'provider']),
  cause: z.string(),
  rootCause: rootCauseSchema,
});
export type Finding = z.infer<typeof findingSchema>;

/** `workers` and `result` are those of the step's run. */
export function findingOf(step: string, chain: Link, workers: Worker[], result: string | undefined): Finding {
  const { side, cause, path } = blameOf(chain, workers);
  const { code, detail } = path.at(-1) ?? chain;
  const worker = workerOn(path, workers);
  const evidence = [worker?.transcript, worker?.folder, result].flatMap((file) => file ?? []);
  return { side, cause, rootCause: { code, detail, step, worker: worker?.id ?? null, evidence } };
}

export interface Evidence {
  step: string | null;
  /** Of the headless run. */
  stepStatus: string | null;
  outcome: Outcome | null;
  headless: Finding | null;
  /** How the driver failed at the same place, or null if it got past it. */
  driverFailure: string | null;
  driver: Finding | null;
  /** The keys of the rerun's other steps that did not end ok. */
  otherFailures: string[];
}

export const diagnosisSchema = z.object({
  side: z.enum([...findingSchema.shape.side.options, 'workflow_runtime', 'testing_conditions']),
  detail: z.string(),
  caveat: z.string(),
  root_cause: rootCauseSchema.nullable(),
});
export type Diagnosis = z.infer<typeof diagnosisSchema>;

const CAVEAT = "One comparison is evidence, not proof: Concorde's workers are models, and may fail once and not again.";

const CULPRITS = { machine: 'this machine', provider: "the model's provider" };

/**
 * The diagnosis that needs no rerun, or null. A rerun would meet the same missing program or refused key, and one that
 * passed after an outage would tell nothing new. A killed process is different: the session may have killed it.
 */
export function diagnosisOfChain({ side, cause, rootCause }: Finding): Diagnosis | null {
  if (side === 'concorde' || cause === RUNNER_KILLED || cause === WORKER_KILLED) return null;
  const { step } = rootCause;
  return {
    side,
    detail: `The step ${step} was stopped by ${CULPRITS[side]} (${cause}). Once that is put right, \`run --retry ${step}\` goes on.`,
    caveat: "This is read from the step's error chain. Nothing was run again, so the step may have other faults too.",
    root_cause: rootCause,
  };
}

function sideOf({ step, stepStatus, outcome, driverFailure, driver }: Evidence): Pick<Diagnosis, 'side' | 'detail'> {
  const what = step === null ? 'The workflow' : `The step ${step}`;
  if (driver && driver.side !== 'concorde') {
    const stop = `The rerun was stopped by ${CULPRITS[driver.side]} (${driver.cause})`;
    return {
      side: driver.side,
      detail: `${stop}, so it cannot be compared with the headless run. Diagnose again once that is put right.`,
    };
  }
  if (driverFailure !== null)
    return { side: 'concorde', detail: `${what} fails without Claude Code's workflow runtime too: ${driverFailure}` };
  const passes =
    step === null
      ? 'The driver gets past the place at which the headless run stopped'
      : `${what} passes through the driver`;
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

/** The root cause is that of the rerun if it failed too, and else that of the headless run. */
export function diagnosisOf(evidence: Evidence): Diagnosis {
  const finding = evidence.driver ?? evidence.headless;
  const { side, detail } = sideOf(evidence);
  const { otherFailures: others } = evidence;
  const more = others.length > 0 ? ` Other steps of the rerun did not end ok: ${firstOf(others)}.` : '';
  return { side, detail: detail + more, caveat: CAVEAT, root_cause: finding?.rootCause ?? null };
}

export const diagnosisLines = ({ detail, root_cause, caveat }: Diagnosis): string[] => [
  detail,
  ...(root_cause ? [`Root cause: ${root_cause.code}: ${excerpt(root_cause.detail)}`] : []),
  caveat,
];

/** How a rerun fared where the headless run had failed. Without a `step`, that is the first one after those `taken`. */
export function rerunAt(
  report: Pick<Report, 'status' | 'steps' | 'problems'>,
  { step, taken }: { step: string | null; taken: number },
  endedEarly = 'the workflow ended before it',
): Pick<Evidence, 'driverFailure' | 'otherFailures'> & { failure: FailedStep | undefined } {
  const { steps } = report;
  const reached =
    step === null ? steps.slice(0, taken + 1).at(-1) : steps.find(({ key }) => withoutLabel(key) === step);
  const failed = failedSteps(report);
  const isPast = reached?.status === 'ok';
  const failure = isPast
    ? undefined
    : failed.find(({ key }) => reached === undefined || key === withoutLabel(reached.key));
  return {
    failure,
    driverFailure: isPast ? null : reached ? `${reached.key} ended ${reached.status}` : endedEarly,
    otherFailures: [...new Set(failed.map(({ key }) => key))].filter((key) => key !== failure?.key),
  };
}
