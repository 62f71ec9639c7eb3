// The hosts that serve a store, as Temporal last heard of them. It is a bundle of its own, for `status`.
import { Client, Connection, defaultPayloadConverter } from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import * as z from 'zod';
import type { Environment } from '../../domain/common/secrets.js';
import { utcSeconds } from '../../domain/common/time.js';
import type { WorkflowName } from '../../domain/protocol/protocol.js';
import type { HostEntry } from '../../domain/results/executions.js';
import { connectionSettings } from '../service.js';

/** What a host says with each heartbeat of its lease. */
const heartbeatSchema = z.object({
  sharedQueue: z.string(),
  name: z.string(),
  slots: z.number(),
  leaseSeconds: z.number(),
  draining: z.boolean(),
  trials: z.array(z.string()),
  /** Its login has met a usage limit, and it takes no trial before this time. */
  waitsUntil: z.number().nullable(),
});
export type Heartbeat = z.infer<typeof heartbeatSchema>;

async function entryOf(client: Client, id: string, sharedQueue: string): Promise<HostEntry | []> {
  const [lease] = (await client.workflow.getHandle(id).describe()).raw.pendingActivities ?? [];
  const [payload] = lease?.heartbeatDetails?.payloads ?? [];
  const heard = payload && heartbeatSchema.safeParse(defaultPayloadConverter.fromPayload(payload)).data;
  if (!lease || heard?.sharedQueue !== sharedQueue) return [];
  const { name, slots, leaseSeconds, draining, trials, waitsUntil } = heard;
  const heardAt = Number((lease.lastHeartbeatTime ?? lease.scheduledTime)?.seconds);
  return {
    ...{ id, name, slots, trials },
    state: (lease.attempt ?? 1) > 1 ? 'lost' : draining ? 'draining' : 'serving',
    lease_expires_at: new Date((heardAt + leaseSeconds) * 1000).toISOString(),
    waits_until: waitsUntil === null ? null : utcSeconds(waitsUntil),
  };
}

export async function listHosts(client: Client, sharedQueue: string): Promise<HostEntry[]> {
  const query = `WorkflowType = '${'host' satisfies WorkflowName}' AND ExecutionStatus = 'Running'`;
  const ids: string[] = [];
  for await (const { workflowId } of client.workflow.list({ query })) ids.push(workflowId);
  // One that has just gone, or that is no host of ours, hides no other.
  const entries = await Promise.allSettled(ids.sort().map((id) => entryOf(client, id, sharedQueue)));
  return entries.flatMap((entry) => (entry.status === 'fulfilled' ? entry.value : []));
}

/** A host that was killed for good never ends its workflow. Both times are the service's. */
export async function forgetLostHosts(client: Client, sharedQueue: string): Promise<void> {
  const hosts = await listHosts(client, sharedQueue);
  const timeOf = (host: HostEntry): number => Date.parse(host.lease_expires_at);
  const newest = Math.max(...hosts.map(timeOf));
  for (const host of hosts.filter((one) => one.state === 'lost' && newest - timeOf(one) > 86_400_000))
    await client.workflow.getHandle(host.id).terminate('It has been lost for a day.');
}

const PATIENCE_MS = 5000;

export async function askForHosts(
  environment: Environment,
  namespace: string,
  sharedQueue: string,
): Promise<HostEntry[]> {
  const connection = Connection.lazy(
    loadClientConnectConfig({ overrideEnvVars: connectionSettings(environment) }).connectionOptions,
  );
  const client = new Client({ connection, namespace });
  return client
    .withDeadline(Date.now() + PATIENCE_MS, () => listHosts(client, sharedQueue))
    .finally(() => connection.close());
}
