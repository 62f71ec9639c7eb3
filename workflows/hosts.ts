// Trials on several hosts. Temporal's task queues say which host gets a trial, and its heartbeat timeouts when one is lost.

import {
  ActivityFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
  setCurrentDetails,
} from '@temporalio/workflow';
import { code } from '../domain/executions/launch.js';
import { type HostActivities, type Offer, STOP_SECONDS, type Taker } from '../domain/protocol/hosts.js';
import type { Launch, Ref } from '../domain/protocol/protocol.js';
import { asExecution, type Closed } from './execution.js';
import { runChild } from './parts.js';
import { askedToLookAgain, longStep, step } from './steps.js';

type Position = Ref & { lane: number; turn: number };

const FOR_EVER = '3650 days';

/** The UI shows an activity's summary as plain text. */
const plain = (summary: string): string => summary.replaceAll('`', '');

/** For an activity whose failure says only that no host runs the trial. */
function unlessCancelled(error: unknown): null {
  if (isCancellation(error) || !(error instanceof ActivityFailure)) throw error;
  return null;
}

/** Null if the lane is to look again first. However long it waits, and whoever declines, that adds nothing to the history. */
async function findHost(offer: Offer): Promise<Taker | null> {
  const summary = `${offer.summary} waits for a host`;
  setCurrentDetails(summary);
  const { takeTrial } = proxyActivities<HostActivities>({
    taskQueue: offer.sharedQueue,
    startToCloseTimeout: '10 seconds',
    retry: { initialInterval: '500 milliseconds', backoffCoefficient: 1 },
    summary: plain(summary),
  });
  const waiting = new CancellationScope();
  return waiting
    .run(() => Promise.race([takeTrial(offer), askedToLookAgain().then(() => null)]))
    .catch(unlessCancelled)
    .finally(() => waiting.cancel());
}

function activitiesOf(queue: string | undefined, leaseSeconds: number, summary: string): HostActivities {
  const silence = Math.ceil((leaseSeconds + STOP_SECONDS) * 1000);
  return proxyActivities<HostActivities>({
    taskQueue: queue,
    scheduleToStartTimeout: silence,
    heartbeatTimeout: silence,
    startToCloseTimeout: FOR_EVER,
    retry: { maximumAttempts: 1 },
    summary: plain(summary),
  });
}

/**
 * `watch` ends when the host is lost, or has let go of the trial. A host that is gone never ends its workflow, so it
 * is watched for as long as the work lasts, also while a cancel reaches that.
 */
async function watching(watch: () => Promise<unknown>, work: (lost: Promise<null>) => Promise<unknown>): Promise<void> {
  const scope = new CancellationScope({ cancellable: true, parent: new CancellationScope({ cancellable: false }) });
  const lost = scope.run(watch).then(
    () => null,
    () => null,
  );
  await work(lost).finally(() => scope.cancel());
}

const runUnless = (lost: Promise<null>, launch: Launch): Promise<unknown> =>
  Promise.race([runChild(launch, 'REQUEST_CANCEL'), lost]);

/** If no host runs it, it still waits in the ledger, and has cost nothing. */
export async function runOnAnyHost(offer: Offer, position: Position): Promise<void> {
  const taker = await findHost(offer);
  if (taker === null) return;
  const summary = `${offer.summary} on ${code(taker.name)}`;
  const { hold, confirmHold } = activitiesOf(taker.queue, taker.leaseSeconds, summary);
  const held = { id: taker.host, part: offer.part };
  await watching(
    () => hold(held),
    async (lost) => {
      if (!(await Promise.race([lost, confirmHold(held).catch(unlessCancelled)]))) return;
      const launch = await step('Note the host that took it', 'placeTrial', { ...position, taker });
      setCurrentDetails(summary);
      if (launch) await runUnless(lost, launch);
    },
  );
}

/** For a trial that has its host already: after a lost database, or from an older release. */
export function runOnHost(launch: Launch, position: Position): Promise<void> {
  const { input, queue, leaseSeconds, summary } = launch;
  const [id = '', part] = input.id.split('/');
  const watch = (): Promise<unknown> =>
    leaseSeconds === undefined
      ? longStep('A host runs the trial', 'watchHost', position)
      : activitiesOf(queue, leaseSeconds, summary).hold({ id, part });
  return watching(watch, (lost) => runUnless(lost, launch));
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
