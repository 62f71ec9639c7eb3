// Trials on several hosts. Temporal's task queues say which host gets a trial, and its heartbeat timeouts when one is lost.
import {
  ActivityFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
  setCurrentDetails,
} from '@temporalio/workflow';
import { type HostActivities, type Offer, STOP_SECONDS, type Taker } from '../domain/protocol/hosts.js';
import type { Launch, Ref } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { runChild } from './parts.js';
import { askedToLookAgain, longStep, step } from './steps.js';

type Position = Ref & { lane: number; turn: number };

const FOR_EVER = '3650 days';

/** Null if the lane is to look again first. However long it waits, and whoever declines, that adds nothing to the history. */
async function findHost(offer: Offer): Promise<Taker | null> {
  const summary = `${offer.summary} waits for a host`;
  setCurrentDetails(summary);
  const { takeTrial } = proxyActivities<HostActivities>({
    taskQueue: offer.sharedQueue,
    startToCloseTimeout: '10 seconds',
    retry: { initialInterval: '500 milliseconds', backoffCoefficient: 1 },
    summary,
  });
  const waiting = new CancellationScope();
  try {
    return await waiting.run(() => Promise.race([takeTrial(offer), askedToLookAgain().then(() => null)]));
  } catch (error) {
    if (isCancellation(error) || !(error instanceof ActivityFailure)) throw error;
    return null;
  } finally {
    waiting.cancel();
  }
}

/** Resolves when the host is lost, or has let go of the trial. */
async function holdOnHost({ input, queue, summary }: Launch, leaseSeconds: number): Promise<void> {
  const [id = '', part] = input.id.split('/');
  const silence = Math.ceil((leaseSeconds + STOP_SECONDS) * 1000);
  const { hold } = proxyActivities<HostActivities>({
    taskQueue: queue,
    scheduleToStartTimeout: silence,
    heartbeatTimeout: silence,
    startToCloseTimeout: FOR_EVER,
    retry: { maximumAttempts: 1 },
    summary,
  });
  await hold({ id, part }).catch((error: unknown) => {
    if (!(error instanceof ActivityFailure)) throw error;
  });
}

/** A host that is gone never ends its workflow, so it is watched beside that, also while a cancel reaches it. */
export async function runOnHost(launch: Launch, position: Position): Promise<void> {
  const { leaseSeconds } = launch;
  const watching = new CancellationScope({ cancellable: true, parent: new CancellationScope({ cancellable: false }) });
  const lost = watching.run<unknown>(() =>
    leaseSeconds === undefined
      ? longStep('A host runs the trial', 'watchHost', position)
      : holdOnHost(launch, leaseSeconds),
  );
  await Promise.race([runChild(launch, 'REQUEST_CANCEL'), lost]).finally(() => watching.cancel());
}

/** Null if the trial went back into the ledger. */
export async function placeOnHost(offer: Offer, position: Position): Promise<Launch | null> {
  const taker = await findHost(offer);
  return taker && step('Note the host that took it', 'placeTrial', { ...position, taker });
}

/** One lease of a host. Its heartbeats say what `status` shows, and a second attempt at it means that the host is lost. */
export function host({ id, leaseSeconds }: Ref & { leaseSeconds: number }): Promise<Closed> {
  const { hold } = proxyActivities<HostActivities>({
    heartbeatTimeout: Math.ceil(leaseSeconds * 1000),
    startToCloseTimeout: FOR_EVER,
    // Only a host has the activity.
    retry: { nonRetryableErrorTypes: ['NotFoundError'] },
    summary: 'The host is in touch',
  });
  return asExecution({ id }, () => hold({ id }));
}
