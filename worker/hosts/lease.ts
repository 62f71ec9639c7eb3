// One lease of a host, and the execution whose parts its trials are. All its times are on this host's clock.

import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { HOOKS } from '../../activities/hooks.js';
import type { Environment } from '../../domain/common/secrets.js';
import { waitsUntil } from '../../engine/executions/delays.js';
import { Execution } from '../../engine/executions/execution.js';
import { serialized } from '../../engine/executions/queue.js';
import { abandon } from '../../engine/lifecycle/abandon.js';
import { closeExecution, closePart } from '../../engine/lifecycle/close.js';
import { sharedQueueOf } from '../../features/campaign/assignment.js';
import { oldLeaseOf, removeOldLease, renewOldLease } from '../../features/campaign/old-hosts.js';
import { writeRecord } from '../../system/files/json.js';
import { exists, namesIn } from '../../system/files/paths.js';
import { Holds, LEASE } from './holds.js';
import type { Heartbeat } from './list.js';

export interface LeaseTerms {
  store: string;
  name: string;
  slots: number;
  leaseSeconds: number;
  namespaceId: string;
}

/** How long a slot is kept for a trial that was taken, and for one that is held but does not begin. */
const [PROMISE_MS, UNBEGUN_MS] = [10_000, 60_000];

/** A host that could store no result must not keep its trials. */
function requireWritable(store: string, id: string): void {
  const probe = join(store, `.${id}`);
  writeFileSync(probe, id);
  rmSync(probe);
}

export class HostLease {
  /** Whether Temporal has heard from it. */
  isInTouch = false;
  /** For each trial, until when its slot is kept if it does not begin. */
  readonly #slots = new Map<string, number>();
  readonly #holds: Holds;
  #last = { dueAt: 0, said: '' };

  private constructor(
    readonly execution: Execution,
    private readonly terms: LeaseTerms,
    private readonly client: Client,
  ) {
    this.#holds = new Holds(execution, client);
    for (const name of [...namesIn(execution.file('parts')), ...this.#holds.trials()])
      this.#slots.set(name, performance.now() + UNBEGUN_MS);
  }

  /** A worker that is started again in time goes on with its lease, and so with its sessions. */
  static async begin(home: string, terms: LeaseTerms, client: Client, environment: Environment): Promise<HostLease> {
    const { store, name, leaseSeconds, namespaceId } = terms;
    for (const execution of Execution.allOpen(home)) {
      const lease = new HostLease(execution, { ...terms, store: execution.request('worker').store }, client);
      if (lease.terms.store === store && execution.record.service === namespaceId && !lease.hasLapsed) {
        execution.refreshEnvironment(environment);
        return lease;
      }
      await lease.end();
    }
    const request = { command: 'worker', store, name, leaseSeconds } as const;
    return new HostLease(
      Execution.create(home, { service: namespaceId, lease: null, request }, environment),
      terms,
      client,
    );
  }

  get hasLapsed(): boolean {
    return this.execution.hasExpired || !this.execution.isOpen;
  }

  /** A trial whose own record is damaged harms no other. */
  #stateOf(name: string): 'unbegun' | 'open' | 'closed' | 'damaged' {
    const { home, id } = this.execution;
    if (!exists(this.execution.file('parts', name, 'execution.json'))) return 'unbegun';
    const [part] = Execution.readable(home, [`${id}/${name}`]);
    return part === undefined ? 'damaged' : part.isOpen ? 'open' : 'closed';
  }

  /** Those that it runs or is about to. */
  trials(): string[] {
    for (const [name, until] of this.#slots) {
      const state = this.#stateOf(name);
      if (state === 'unbegun' ? performance.now() > until : state !== 'open') this.#slots.delete(name);
    }
    return [...this.#slots.keys()];
  }

  get hasRoom(): boolean {
    return this.trials().length < this.terms.slots;
  }

  /** Keeps a slot for the trial, unless all are taken by others. */
  admit(name: string, as: 'taken' | 'held'): boolean {
    // One that is offered again waits until its earlier hold is let go.
    if (as === 'taken' && this.isHeld(name)) return false;
    if (!this.hasRoom && !this.#slots.has(name)) return false;
    this.#slots.set(name, performance.now() + (as === 'held' ? UNBEGUN_MS : PROMISE_MS));
    return true;
  }

  /** Whether the trial may begin. One that an older release placed has no hold. */
  mayRun(name: string): boolean {
    const isOld = oldLeaseOf(this.terms.store, this.execution.id) !== null;
    return isOld || (this.isHeld(name) && this.trials().includes(name));
  }

  isHeld(name: string): boolean {
    return this.#holds.read(name) !== null;
  }

  /** A trial that no lane waits for is being tried elsewhere, so it is stopped here. */
  async #tend(name: string): Promise<void> {
    const { home, id } = this.execution;
    if (this.#stateOf(name) === 'damaged') abandon(home, `${id}/${name}`).catch(console.error);
    if (!this.#slots.has(name)) return this.#holds.release(name);
    if (await this.#holds.heartbeat(name)) return;
    const [part] = this.#stateOf(name) === 'open' ? Execution.readable(home, [`${id}/${name}`]) : [];
    if (part) return void closePart(HOOKS, part, 'terminated').catch(console.error);
    this.#slots.delete(name);
    await this.#holds.release(name);
  }

  /** Sends all heartbeats, if they are due or there is news. Sessions may then run for a lease from when we began to. */
  async renew(draining: boolean): Promise<void> {
    const { execution, terms, client } = this;
    const { store, name, slots, leaseSeconds } = terms;
    const [sentAt, trials] = [Date.now(), this.trials()];
    const heartbeat: Heartbeat = {
      ...{ sharedQueue: sharedQueueOf(store), name, slots, leaseSeconds, draining, trials },
      waitsUntil: waitsUntil(execution),
    };
    const said = JSON.stringify(heartbeat);
    // The time of day may be set back.
    const now = performance.now();
    if (now < this.#last.dueAt) {
      if (said === this.#last.said) return;
      this.#last.said = said;
      await client.withDeadline(sentAt + 1000, () => this.#holds.heartbeat(LEASE, heartbeat));
      return;
    }
    if (this.#holds.read(LEASE) === null) return;
    requireWritable(store, execution.id);
    const names = this.#holds.trials();
    // A worker before this one may have been given a shorter lease.
    const leaseMs = Math.min(
      leaseSeconds * 1000,
      ...[LEASE, ...names].flatMap((one) => this.#holds.read(one)?.leaseMs ?? []),
    );
    const [isHeard] = await client.withDeadline(sentAt + leaseMs / 3, () =>
      Promise.all([this.#holds.heartbeat(LEASE, heartbeat), ...names.map((one) => this.#tend(one))]),
    );
    if (execution.hasExpired) return;
    const expiresAt = isHeard ? sentAt + leaseMs : 0;
    renewOldLease(store, execution.id, expiresAt);
    if (!execution.hasExpired) writeRecord(execution.expiryFile, expiresAt);
    this.#last = { dueAt: now + leaseMs / 6, said };
    this.isInTouch = isHeard;
  }

  /** Stops whatever still runs. Its trials are tried elsewhere. */
  async end(): Promise<void> {
    const { execution, client } = this;
    const ending = this.hasLapsed || this.trials().length > 0 ? 'terminated' : 'completed';
    writeRecord(execution.expiryFile, 0);
    if (ending === 'completed') execution.saveAnswer({ value: {}, outcome: 'stopped' });
    await serialized(execution.id, () => closeExecution(HOOKS, execution, { ending }));
    removeOldLease(this.terms.store, execution.id);
    // If Temporal does not hear this, its timeouts say the same.
    await client.withDeadline(Date.now() + 2000, async () => {
      await Promise.allSettled([...this.#holds.trials(), LEASE].map((name) => this.#holds.release(name)));
      await client.workflow
        .getHandle(execution.id)
        .result()
        .catch(() => {});
    });
  }
}
