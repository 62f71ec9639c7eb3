// For trials that an older release placed, by files in the store. Their lanes go by the host's lease file until they end.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { STOP_SECONDS } from '../../domain/protocol/hosts.js';
import { found, type Poll } from '../../domain/protocol/protocol.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { readIntact, writeRecord } from '../../system/files/json.js';
import { exists, modifiedAt } from '../../system/files/paths.js';
import type { LanePosition } from './lanes.js';
import { Campaign } from './store.js';

const leaseSchema = z.looseObject({ expiresAt: z.number() });

/** A host that lives writes a damaged lease anew well within this time. */
const DAMAGED_MS = 300_000;

const leaseFile = (store: string, host: string): string => join(store, 'hosts', host, 'lease.json');

export const oldLeaseOf = (store: string, host: string): z.infer<typeof leaseSchema> | null =>
  readIntact(leaseFile(store, host), leaseSchema);

/** For a worker that took an older one's sessions over. As draining, it gets no more trials that way. */
export function renewOldLease(store: string, host: string, expiresAt: number): void {
  const lease = oldLeaseOf(store, host);
  if (lease) writeRecord(leaseFile(store, host), { ...lease, draining: true, expiresAt });
}

export const removeOldLease = (store: string, host: string): void =>
  rmSync(join(store, 'hosts', host), { recursive: true, force: true });

/** Waits until a lane's trial has its result in the store, or its host is lost. */
export function watchHost(execution: Execution, { lane, turn }: LanePosition, watch: Watch): Poll<null> {
  const campaign = Campaign.of(execution);
  const running = campaign.liveLedger().running[lane];
  if (running?.turn !== turn || running.slot === null) return found(null);
  const { host } = running.slot;
  const expiry = (): number =>
    oldLeaseOf(campaign.store, host)?.expiresAt ?? (modifiedAt(leaseFile(campaign.store, host)) ?? 0) + DAMAGED_MS;
  const isOver = (): boolean => exists(campaign.attemptFile(running)) || Date.now() > expiry() + STOP_SECONDS * 1000;
  if (isOver()) return found(null);
  watch({ name: 'host', folders: [], isOver });
  return { pending: true };
}
