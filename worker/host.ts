// A host's worker in the foreground. It is a bundle of its own, so that no other command loads Temporal's SDK.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { E2eError, type ErrorBody, messageOf, toErrorBody } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import { makeHome } from '../engine/executions/home.js';
import { namespaceOf } from '../features/campaign/hosts.js';
import { tryLock } from '../system/files/flock.js';
import { HostLease } from './host-lease.js';
import { serve } from './serve.js';
import type { Service } from './service.js';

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

const TICK_MS = 250;

async function work({
  home,
  store,
  service,
  name,
  slots,
  leaseSeconds,
  metrics,
  environment,
  say,
}: HostOptions): Promise<void> {
  makeHome(home);
  if (tryLock(join(home, 'host.lock')) === null)
    throw new E2eError('runtime_failed', `Another worker serves from ${home}. Give each its own CONCORDE_E2E_HOME.`);
  let signals = 0;
  for (const signal of ['SIGTERM', 'SIGINT'])
    process.on(signal, () =>
      say(++signals === 1 ? 'Draining: no new trial is taken. A second signal stops those that run.' : 'Stopping'),
    );
  const refused = (error: ErrorBody): never => {
    throw E2eError.relay(error);
  };
  const telemetryOptions = metrics === undefined ? {} : { metrics: { prometheus: { bindAddress: metrics } } };
  const {
    connection,
    taskQueue: queue,
    worker,
    running,
  } = await serve({ home, service, refused, runtime: { shutdownSignals: [], telemetryOptions } });

  const leaseMs = leaseSeconds * 1000;
  const terms = { store, name, namespace: namespaceOf(home), queue, slots, leaseMs };
  const begin = (): Promise<HostLease> => HostLease.begin(home, terms, { ...environment, CONCORDE_E2E_HOST: name });
  let shift: HostLease | null = null;
  let [askedAt, saidDraining, problem] = [0, false, ''];
  let failure: unknown;
  running.catch((error: unknown) => (failure = error));
  while (signals < 2 && failure === undefined) {
    try {
      if (shift?.execution.hasExpired) {
        say('The lease has lapsed. Its trials are stopped, and will be tried elsewhere.');
        await shift.end();
        shift = null;
      }
      if (signals > 0 && (shift === null || (saidDraining && shift.trials().length === 0))) break;
      if (Date.now() - askedAt > leaseMs / 10 || (signals > 0 && !saidDraining)) {
        askedAt = Date.now();
        const { namespace } = service;
        await connection.withDeadline(askedAt + leaseMs / 5, () =>
          connection.workflowService.describeNamespace({ namespace }),
        );
        if (shift === null) say(`${name} serves ${store} with ${slots} slot(s)`);
        shift ??= await begin();
        saidDraining = signals > 0;
        shift.renew(askedAt, saidDraining);
        shift.trials();
        problem = '';
      }
    } catch (error) {
      if (problem !== messageOf(error)) say(`The lease cannot be renewed: ${messageOf(error)}`);
      problem = messageOf(error);
    }
    await sleep(TICK_MS);
  }
  if (failure !== undefined) throw failure;
  // The last trial's workflow has a step to go after its result.
  await sleep(1000);
  await shift?.end();
  worker.shutdown();
  await Promise.race([running, sleep(2000)]);
}

/** Null after an orderly end. The error is a plain object, since the command's bundle has classes of its own. */
export const host = (options: HostOptions): Promise<ErrorBody | null> => work(options).then(() => null, toErrorBody);
