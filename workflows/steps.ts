import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  condition,
  defineSignal,
  isCancellation,
  type LocalActivityOptions,
  patched,
  scheduleActivity,
  scheduleLocalActivity,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../activities/types.js';
import { CHORES, type Chore, LOOK_AGAIN, type Poll, type Ref } from '../domain/protocol/protocol.js';

/** Activities are short. What a retry cannot fix they mark as such, so the rest is tried until it works. */
const OPTIONS: ActivityOptions = {
  startToCloseTimeout: '10 minutes',
  heartbeatTimeout: '3 seconds',
  retry: { initialInterval: '100 milliseconds', maximumInterval: '5 seconds' },
};

/** It holds its workflow task open, and with it any cancel, so it gets one short attempt. */
const LOCAL_OPTIONS: LocalActivityOptions = { scheduleToCloseTimeout: '2 seconds', retry: { maximumAttempts: 1 } };

/**
 * The workflows that every trial pays for. A local activity costs no call to the server, but is in the history only once
 * its workflow next waits. So after a crash, all their steps since the last wait may be repeated, and not just the last.
 * Histories depend on this list: another workflow needs a patch of its own.
 */
const WITH_LOCAL_STEPS = ['campaignLane', 'trial', 'sessionStart'];

export const hasLocalSteps = (): boolean =>
  WITH_LOCAL_STEPS.includes(workflowInfo().workflowType) && patched('local-steps');

/** Only a signal that went astray lets this timer fire. */
const FALLBACK_MS = 10 * 60_000;

type Input<Name extends keyof Activities> = Parameters<Activities[Name]>[0];
type Output<Name extends keyof Activities> = Awaited<ReturnType<Activities[Name]>>;
type Found<Name extends keyof Activities> =
  Extract<Output<Name>, { pending: false }> extends { found: infer T } ? T : never;

/** Runs an activity, under a summary that the UI shows in the history and as the current state. */
export function step<Name extends keyof Activities>(
  summary: string,
  name: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  setCurrentDetails(summary);
  const schedule = (): Promise<Output<Name>> => scheduleActivity(name, [input], { ...OPTIONS, summary });
  if (!hasLocalSteps()) return schedule();
  return scheduleLocalActivity<Output<Name>>(name, [input], { ...LOCAL_OPTIONS, summary }).catch((error: unknown) => {
    const cause = error instanceof ActivityFailure ? error.cause : error;
    if (isCancellation(error) || (cause instanceof ApplicationFailure && cause.nonRetryable)) throw error;
    // It is slow, or has met a passing fault or a cancel. Only an ordinary activity can wait without growing the history.
    return schedule();
  });
}

let signalled = false;

/** Resolves if a signal has come since the last look of a long step began. */
export const askedToLookAgain = (): Promise<void> => condition(() => signalled);

/** A long step that can be given up. Then it gives undefined. */
export async function lookUntil<Name extends keyof Activities>(
  summary: string,
  name: Name,
  input: Input<Name>,
  isEnough: (looks: number) => boolean,
): Promise<Found<Name> | undefined> {
  setHandler(defineSignal(LOOK_AGAIN), () => {
    signalled = true;
  });
  for (let looks = 0; !isEnough(looks); looks += 1) {
    signalled = false;
    const look = (await step(looks === 0 ? summary : `${summary}: check`, name, input)) as Poll<Found<Name>>;
    if (!look.pending) return look.found;
    setCurrentDetails(summary);
    const waitMs = Math.max(1, Math.ceil(Math.min(look.withinMs ?? FALLBACK_MS, FALLBACK_MS)));
    if (!signalled) await condition(() => signalled, waitMs, { summary: `${summary}: under way` });
  }
  return undefined;
}

/** Repeats an activity that looks at long work until that has ended. In between, the workflow waits for a signal at no cost. */
export const longStep = <Name extends keyof Activities>(
  summary: string,
  name: Name,
  input: Input<Name>,
): Promise<Found<Name>> => lookUntil(summary, name, input, () => false) as Promise<Found<Name>>;

/** Repeats a step for as long as it asks for that, as when its process was lost. */
export async function untilDone(
  summary: string,
  take: (summary: string, attempt: number) => Promise<'done' | 'again'>,
): Promise<void> {
  let attempt = 1;
  while ((await take(attempt === 1 ? summary : `${summary} (attempt ${attempt})`, attempt)) === 'again') attempt += 1;
}

export const doChore = ({ id }: Ref, chore: Chore): Promise<void> =>
  untilDone(CHORES[chore], (summary, attempt) => longStep(summary, 'runChore', { id, chore, attempt }));
