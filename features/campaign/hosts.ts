// The hosts that serve a store. Each has a folder there with its lease, and a file for each slot that holds a trial.

import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { type Assignment, assignmentSchema } from '../../domain/campaign/campaign.js';
import type { Running } from '../../domain/campaign/ledger.js';
import { messageOf } from '../../domain/common/errors.js';
import { utcSeconds } from '../../domain/common/time.js';
import type { HostEntry, ListedHost } from '../../domain/results/executions.js';
import { runtimeFolder } from '../../engine/executions/home.js';
import { claimRecord, damageIn, readIntact, readRecord } from '../../system/files/json.js';
import { modifiedAt, namesIn } from '../../system/files/paths.js';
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
  /** Its login has met a usage limit, and it takes no trial before this time. */
  waitsUntil: z.number().nullable().default(null),
});
export type LeaseRecord = z.infer<typeof leaseSchema>;

/** A host stops its sessions when its lease expires. Others wait this much longer, for that and for clocks that differ. */
const MARGIN_MS = 10_000;

/** Holds the id that Temporal gave the namespace of a home's worker. Hosts may know one service by different addresses. */
const namespaceFile = (home: string): string => join(runtimeFolder(home), 'namespace.json');

export const namespaceOf = (home: string): string => readIntact<string>(namespaceFile(home)) ?? '';

export const hostFolder = (store: string, host: string): string => join(store, 'hosts', host);

export const leaseFile = (store: string, host: string): string => join(hostFolder(store, host), 'lease.json');

/** Null also for one that is damaged. */
export const leaseOf = (store: string, host: string): LeaseRecord | null =>
  readIntact(leaseFile(store, host), leaseSchema);

const leasesIn = (store: string): LeaseRecord[] =>
  namesIn(join(store, 'hosts')).flatMap((host) => leaseOf(store, host) ?? []);

/** A host that lives writes a damaged lease anew well within this time. */
const DAMAGED_MS = 300_000;

export function isLost(store: string, host: string): boolean {
  const expiresAt = leaseOf(store, host)?.expiresAt ?? (modifiedAt(leaseFile(store, host)) ?? 0) + DAMAGED_MS;
  return Date.now() > expiresAt + MARGIN_MS;
}

/** A host that was killed for good leaves its folder. `status` shows it as lost for a day. */
export function forgetLostHosts(store: string): void {
  for (const host of namesIn(join(store, 'hosts'))) {
    try {
      const expiresAt = leaseOf(store, host)?.expiresAt ?? modifiedAt(leaseFile(store, host)) ?? Date.now();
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
  readIntact(slotFile(store, host, number), assignmentSchema);

/** The name of an attempt among a host's parts. */
export const partNameOf = (assignment: Pick<Assignment, 'folder' | 'trial' | 'attempt'>): string =>
  `${basename(assignment.folder)}.${attemptName(assignment)}`;

/** The emptiest first. The host to avoid is left out for as long as any other serves. */
export function hostsWithRoom(store: string, namespace: string, avoid?: string): LeaseRecord[] {
  const serving = leasesIn(store).filter(
    (lease) =>
      lease.namespace === namespace &&
      !lease.draining &&
      lease.expiresAt > Date.now() &&
      (lease.waitsUntil ?? 0) < Date.now(),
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

/** A slot whose file is damaged holds no trial, as its campaign has given that up. */
export function freeIfDamaged(store: string, host: string, number: number): void {
  const file = slotFile(store, host, number);
  if (damageIn(() => readRecord(file, assignmentSchema))) rmSync(file, { force: true });
}

function entryOf(store: string, host: string): HostEntry | [] {
  const lease = readRecord(leaseFile(store, host), leaseSchema);
  if (lease === null) return [];
  const { id, name, slots, draining, expiresAt, waitsUntil } = lease;
  return {
    id,
    name,
    state: expiresAt < Date.now() ? 'lost' : draining ? 'draining' : 'serving',
    slots,
    trials: takenSlots(store, id)
      .flatMap((number) => assignmentIn(store, id, number) ?? [])
      .map(partNameOf),
    lease_expires_at: new Date(expiresAt).toISOString(),
    waits_until: waitsUntil === null ? null : utcSeconds(waitsUntil),
  };
}

/** As `status` lists them. One that cannot be read hides none of the others. */
export const hostEntries = (store: string): ListedHost[] =>
  namesIn(join(store, 'hosts')).flatMap((id): ListedHost | [] => {
    try {
      return entryOf(store, id);
    } catch (error) {
      return { id, state: 'unreadable', detail: messageOf(error) };
    }
  });
