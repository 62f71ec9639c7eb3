// The hosts that serve a store. Each has a folder there with its lease, and a file for each slot that holds a trial.
import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { type Assignment, assignmentSchema } from '../../domain/campaign/campaign.js';
import type { Running } from '../../domain/campaign/ledger.js';
import type { HostEntry } from '../../domain/results/executions.js';
import { runtimeFolder } from '../../engine/executions/home.js';
import { claimRecord, readRecord } from '../../system/files/json.js';
import { namesIn } from '../../system/files/paths.js';
import { attemptName } from './store.js';

const leaseSchema = z.object({
  version: z.literal(1),
  /** That of the execution whose parts its trials are. After a lapse, a host takes a new one. */
  id: z.string(),
  name: z.string(),
  namespace: z.string(),
  queue: z.string(),
  slots: z.number(),
  draining: z.boolean(),
  expiresAt: z.number(),
});
export type LeaseRecord = z.infer<typeof leaseSchema>;

/** A host stops its sessions when its lease expires. Others wait this much longer, for that and for clocks that differ. */
const MARGIN_MS = 10_000;

/** Holds the id that Temporal gave the namespace of a home's worker. Hosts may know one service by different addresses. */
export const namespaceFile = (home: string): string => join(runtimeFolder(home), 'namespace.json');

export const namespaceOf = (home: string): string => readRecord<string>(namespaceFile(home)) ?? '';

export const hostFolder = (store: string, host: string): string => join(store, 'hosts', host);

export const leaseFile = (store: string, host: string): string => join(hostFolder(store, host), 'lease.json');

export const leaseOf = (store: string, host: string): LeaseRecord | null =>
  readRecord(leaseFile(store, host), leaseSchema);

const leasesIn = (store: string): LeaseRecord[] =>
  namesIn(join(store, 'hosts')).flatMap((host) => leaseOf(store, host) ?? []);

export const isLost = (lease: LeaseRecord | null): boolean =>
  lease === null || Date.now() > lease.expiresAt + MARGIN_MS;

/** A host that was killed for good leaves its folder. `status` shows it as lost for a day. */
export function forgetLostHosts(store: string): void {
  for (const host of namesIn(join(store, 'hosts'))) {
    try {
      const { expiresAt = Date.now() } = leaseOf(store, host) ?? {};
      if (Date.now() - expiresAt > 86_400_000) rmSync(hostFolder(store, host), { recursive: true, force: true });
    } catch {
      // Another host's folder is no reason for this one not to serve.
    }
  }
}

const slotFile = (store: string, host: string, number: number): string =>
  join(hostFolder(store, host), `slot-${number}.json`);

export const takenSlots = (store: string, host: string): number[] =>
  namesIn(hostFolder(store, host)).flatMap((name) => Number(/^slot-(\d+)\.json$/.exec(name)?.[1]) || []);

export const assignmentIn = (store: string, host: string, number: number): Assignment | null =>
  readRecord(slotFile(store, host, number), assignmentSchema);

/** The name of an attempt among a host's parts. */
export const partNameOf = (assignment: Pick<Assignment, 'folder' | 'trial' | 'attempt'>): string =>
  `${basename(assignment.folder)}.${attemptName(assignment)}`;

/** The emptiest first. The host to avoid is left out for as long as any other serves. */
export function hostsWithRoom(store: string, namespace: string, avoid?: string): LeaseRecord[] {
  const serving = leasesIn(store).filter(
    (lease) => lease.namespace === namespace && !lease.draining && lease.expiresAt > Date.now(),
  );
  return serving
    .filter(({ id }) => id !== avoid || serving.length === 1)
    .map((lease) => ({ lease, load: takenSlots(store, lease.id).length / lease.slots }))
    .filter(({ load }) => load < 1)
    .sort((a, b) => a.load - b.load)
    .map(({ lease }) => lease);
}

/** Null if no host has room. Campaigns that share the hosts race for a slot by making its file. */
export function takeSlot(store: string, hosts: LeaseRecord[], assignment: Assignment): Running['slot'] {
  for (const { id: host, slots, queue } of hosts) {
    const taken = takenSlots(store, host);
    for (let number = 1; number <= slots; number += 1)
      if (!taken.includes(number) && claimRecord(slotFile(store, host, number), assignment))
        return { host, number, queue };
  }
  return null;
}

export function holds(store: string, host: string, number: number, part: string): boolean {
  const held = assignmentIn(store, host, number);
  return held !== null && partNameOf(held) === part;
}

export function freeSlot(store: string, host: string, number: number, part: string): void {
  if (holds(store, host, number, part)) rmSync(slotFile(store, host, number), { force: true });
}

/** As `status` lists them. */
export const hostEntries = (store: string): HostEntry[] =>
  leasesIn(store).map(({ id, name, slots, draining, expiresAt }) => ({
    id,
    name,
    state: expiresAt < Date.now() ? 'lost' : draining ? 'draining' : 'serving',
    slots,
    trials: takenSlots(store, id)
      .flatMap((number) => assignmentIn(store, id, number) ?? [])
      .map(partNameOf),
    lease_expires_at: new Date(expiresAt).toISOString(),
  }));
