// A Temporal worker for one home.

import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection, type ConnectionOptions, WorkflowNotFoundError } from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { DefaultLogger, NativeConnection, Runtime, type RuntimeOptions, Worker } from '@temporalio/worker';
import { type Activities, createActivities } from '../activities/index.js';
import { E2eError, type ErrorBody, messageOf } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import { Execution } from '../engine/executions/execution.js';
import { freezesOf } from '../engine/executions/freezes.js';
import { packageFile } from '../system/files/package.js';
import { thisBuild } from './build.js';
import { keepHistories, registerAttributes } from './namespace.js';
import { RuntimeFiles } from './records.js';
import { connectionSettings, type Service } from './service.js';
import { Steward } from './steward.js';

/** How long an outside service may refuse us before the command that waits is told. The worker tries on. */
const PATIENCE_MS = 3000;

async function connect(
  { namespace, outside }: Service,
  options: ConnectionOptions,
  refused: Serving['refused'],
): Promise<Connection> {
  for (const began = performance.now(); ; await sleep(outside ? 500 : 50)) {
    const connection = Connection.lazy({
      ...options,
      interceptors: [],
      channelArgs: {
        'grpc.max_reconnect_backoff_ms': 500,
        'grpc.initial_reconnect_backoff_ms': 100,
        'grpc.use_local_subchannel_pool': 1,
      },
    });
    try {
      await connection.withDeadline(Date.now() + 10_000, () =>
        connection.workflowService.describeNamespace({ namespace }),
      );
      return connection;
    } catch (error) {
      await connection.close();
      if (!outside || performance.now() - began < PATIENCE_MS) continue;
      const advice =
        'Check that it runs and that the TEMPORAL_* settings are right, or unset TEMPORAL_ADDRESS to use the embedded server.';
      const detail = `The Temporal service at ${outside.address} does not serve the namespace "${namespace}": ${messageOf(error)}. ${advice}`;
      refused({ code: 'runtime_failed', detail });
    }
  }
}

/** Projects and jobs live on one host, so each home has a queue that no other worker takes from. */
async function taskQueueOf(files: RuntimeFiles, client: Client): Promise<string> {
  const recorded = files.read('queue');
  if (recorded !== null) return recorded;
  // Work in flight waits on the queue of the record that was lost.
  for (const id of Execution.openIds(files.home)) {
    try {
      return (await client.workflow.getHandle(id).describe()).taskQueue;
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    }
  }
  return `concorde-e2e-${hostname()}-${randomUUID().slice(0, 8)}`;
}

function install(options: RuntimeOptions | undefined): void {
  try {
    Runtime.install({ logger: new DefaultLogger('WARN'), ...options });
  } catch (error) {
    if (!options?.telemetryOptions?.metrics) throw error;
    throw new E2eError(
      'port_in_use',
      `The metrics cannot be served: ${messageOf(error)}. Give --metrics another port.`,
    );
  }
}

export interface Serving {
  home: string;
  service: Service;
  /** Of the embedded server. */
  address?: string;
  runtime?: RuntimeOptions;
  /** A host's name, by which Temporal shows who did what, and its additions to the activities. */
  host?: { identity: string; activities(common: Activities): object };
  /** Hears why an outside service does not take us. Unless it throws, we try on. */
  refused(error: ErrorBody): void;
}

export interface Served {
  client: Client;
  native: NativeConnection;
  /** Hosts may know one service by different addresses. */
  namespaceId: string;
  taskQueue: string;
  worker: Worker;
  running: Promise<void>;
}

/** Resolves once the worker takes tasks and has looked at every open execution. */
export async function serve({ home, service, address, runtime, host, refused }: Serving): Promise<Served> {
  const { namespace, outside } = service;
  const overrideEnvVars = connectionSettings(process.env as Environment);
  const options = outside ? loadClientConnectConfig({ overrideEnvVars }).connectionOptions : { address };
  install(runtime);
  const connection = await connect(service, options, refused);
  const [native, hasAttributes, { namespaceInfo }] = await Promise.all([
    NativeConnection.connect(options),
    registerAttributes(connection, namespace),
    connection.workflowService.describeNamespace({ namespace }),
    outside || keepHistories(connection, namespace),
  ]);
  const [files, client] = [new RuntimeFiles(home), new Client({ connection, namespace })];
  const taskQueue = await taskQueueOf(files, client);
  files.keep('queue', taskQueue);
  freezesOf(home);
  const steward = new Steward(home, client, taskQueue, hasAttributes);
  const activities = createActivities({ home, watcher: steward.watcher });
  const worker = await Worker.create({
    connection: native,
    namespace,
    taskQueue,
    buildId: thisBuild().id,
    workflowBundle: { codePath: packageFile('dist/workflows.js') },
    activities: { ...activities, ...host?.activities(activities) },
    ...(host && { identity: host.identity }),
    // With these two, the work of a killed worker moves on within seconds.
    stickyQueueScheduleToStartTimeout: '1 second',
    maxHeartbeatThrottleInterval: '1 second',
  });
  const running = worker.run();
  await steward.begin();
  return { client, native, namespaceId: namespaceInfo?.id ?? service.name, taskQueue, worker, running };
}
