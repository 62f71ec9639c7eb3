// A host's worker in the foreground. It is a bundle of its own, so that no other command loads Temporal's SDK.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DefaultLogger, Worker } from '@temporalio/worker';
import { E2eError, type ErrorBody, messageOf, toErrorBody } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { HostActivities } from '../../domain/protocol/hosts.js';
import { makeHome } from '../../engine/executions/home.js';
import { sharedQueueOf } from '../../features/campaign/assignment.js';
import { tryLock } from '../../system/files/flock.js';
import { type Served, serve } from '../serve.js';
import type { Service } from '../service.js';
import { Intake } from './intake.js';
import { HostLease } from './lease.js';
import { forgetLostHosts, listHosts } from './list.js';

export interface HostOptions {
  /** One of its own, since a home has one worker. */
  home: string;
  store: string;
  service: Service;
  name: string;
  slots: number;
  leaseSeconds: number;
  metrics: string | undefined;
  environment: Environment;
  say(line: string): void;
}

const TICK_MS = 200;

/** The SDK warns of a worker without workflows, and of each trial that a host declines. */
const logger = new DefaultLogger('WARN', ({ level, message, meta }) => {
  if (!message.startsWith('No workflows registered') && meta?.activityType !== 'takeTrial')
    console.error(`[${level}] ${message}`, meta ?? '');
});

/** It has only the one activity, so nothing else can be had from the queue that all share. */
function sharedWorker(
  { client, native, taskQueue: queue }: Served,
  intake: Intake,
  options: HostOptions,
): Promise<Worker> {
  const { store, service, name, leaseSeconds } = options;
  const taskQueue = sharedQueueOf(store);
  const unused = { type: 'fixed-size', numSlots: 2 } as const;
  const takeTrial: HostActivities['takeTrial'] = (offer) =>
    intake.take(offer, { name, queue, leaseSeconds }, () =>
      client.withDeadline(Date.now() + 3000, () => listHosts(client, taskQueue)),
    );
  return Worker.create({
    ...{ connection: native, namespace: service.namespace, taskQueue, identity: name, activities: { takeTrial } },
    tuner: {
      activityTaskSlotSupplier: intake.polls,
      ...{ workflowTaskSlotSupplier: unused, localActivityTaskSlotSupplier: unused, nexusTaskSlotSupplier: unused },
    },
    maxConcurrentActivityTaskPolls: 1,
  });
}

/** Keeps a lease, or begins one. False once a draining host has nothing left to do. */
async function tick(intake: Intake, { client, namespaceId }: Served, options: HostOptions): Promise<boolean> {
  const { home, store, name, slots, leaseSeconds, environment, say } = options;
  if (intake.lease?.hasLapsed) {
    say('The lease has lapsed. Its trials are stopped, and will be tried elsewhere.');
    await intake.lease.end();
    intake.lease = null;
  }
  if (intake.isDraining && !intake.lease?.trials().length) return false;
  const terms = { store, name, slots, leaseSeconds, namespaceId };
  intake.lease ??= await HostLease.begin(home, terms, client, { ...environment, CONCORDE_E2E_HOST: name });
  const { lease } = intake;
  const wasInTouch = lease.isInTouch;
  await lease.renew(intake.isDraining);
  if (lease.isInTouch && !wasInTouch) {
    say(`${name} serves ${store} with ${slots} slot(s)`);
    forgetLostHosts(client, sharedQueueOf(store)).catch(console.error);
  }
  intake.wake();
  return true;
}

async function work(options: HostOptions): Promise<void> {
  const { home, service, name, metrics, say } = options;
  makeHome(home);
  if (tryLock(join(home, 'host.lock')) === null)
    throw new E2eError('runtime_failed', `Another worker serves from ${home}. Give each its own CONCORDE_E2E_HOME.`);
  const intake = new Intake();
  let signals = 0;
  for (const signal of ['SIGTERM', 'SIGINT'])
    process.on(signal, () => {
      intake.isDraining = true;
      say(++signals === 1 ? 'Draining: no new trial is taken. A second signal stops those that run.' : 'Stopping');
    });
  const refused = (error: ErrorBody): never => {
    throw E2eError.relay(error);
  };
  const telemetryOptions = metrics === undefined ? {} : { metrics: { prometheus: { bindAddress: metrics } } };
  const served = await serve({
    ...{ home, service, refused, runtime: { shutdownSignals: [], telemetryOptions, logger } },
    host: { identity: name, activities: (common) => intake.activities(home, common) },
  });
  const shared = await sharedWorker(served, intake, options);
  const running = Promise.all([served.running, shared.run()]);
  let [problem, failure]: [string, unknown] = ['', undefined];
  running.catch((error: unknown) => (failure = error));
  for (; signals < 2 && failure === undefined; await sleep(TICK_MS)) {
    try {
      if (!(await tick(intake, served, options))) break;
      problem = '';
    } catch (error) {
      if (problem !== messageOf(error)) say(`The lease cannot be renewed: ${messageOf(error)}`);
      problem = messageOf(error);
    }
  }
  if (failure !== undefined) throw failure;
  shared.shutdown();
  // The last trial's workflow has a step to go after its result.
  await sleep(1000);
  await intake.lease?.end();
  served.worker.shutdown();
  await Promise.race([running, sleep(2000)]);
}

/** Null after an orderly end. The error is a plain object, since the command's bundle has classes of its own. */
export const host = (options: HostOptions): Promise<ErrorBody | null> => work(options).then(() => null, toErrorBody);
