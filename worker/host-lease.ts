// One lease of a host, and the execution whose parts its trials are.

import { mkdirSync, rmSync } from 'node:fs';
import { HOOKS } from '../activities/hooks.js';
import type { Environment } from '../domain/common/secrets.js';
import { waitsUntil } from '../engine/executions/delays.js';
import { Execution } from '../engine/executions/execution.js';
import { serialized } from '../engine/executions/queue.js';
import { closeExecution } from '../engine/lifecycle/close.js';
import {
  assignmentIn,
  forgetLostHosts,
  freeIfDamaged,
  freeSlot,
  hostFolder,
  type LeaseRecord,
  leaseFile,
  leaseOf,
  partNameOf,
  takenSlots,
} from '../features/campaign/hosts.js';
import { Campaign } from '../features/campaign/store.js';
import { writeRecord } from '../system/files/json.js';
import { exists } from '../system/files/paths.js';

export type LeaseTerms = Pick<LeaseRecord, 'name' | 'namespace' | 'queue' | 'slots'> & {
  store: string;
  leaseMs: number;
};

/** A campaign frees a slot as it counts its trial. One that has not in this long is gone, or never started the trial. */
const UNCLAIMED_MS = 60_000;

export class HostLease {
  readonly #idleSince = new Map<string, number>();

  private constructor(
    readonly execution: Execution,
    private readonly terms: LeaseTerms,
  ) {}

  /** A worker that is started again in time goes on with its lease, and so with its sessions. */
  static async begin(home: string, terms: LeaseTerms, environment: Environment): Promise<HostLease> {
    const { store, namespace } = terms;
    forgetLostHosts(store);
    for (const execution of Execution.allOpen(home)) {
      const lease = new HostLease(execution, { ...terms, store: execution.request('worker').store });
      if (
        lease.terms.store === store &&
        leaseOf(store, execution.id)?.namespace === namespace &&
        !execution.hasExpired
      ) {
        execution.refreshEnvironment(environment);
        return lease;
      }
      await lease.end();
    }
    return new HostLease(
      Execution.create(home, { service: namespace, lease: null, request: { command: 'worker', store } }, environment),
      terms,
    );
  }

  /** `from` is when we began to ask Temporal whether it hears us. A lease that has lapsed meanwhile stays so. */
  renew(from: number, draining: boolean): void {
    const { store, leaseMs, ...terms } = this.terms;
    const { id, expiryFile, hasExpired } = this.execution;
    if (hasExpired) return;
    const expiresAt = from + leaseMs;
    mkdirSync(hostFolder(store, id), { recursive: true });
    // The store first: our sessions must never count on more time than the others know of.
    writeRecord(leaseFile(store, id), {
      version: 1,
      id,
      ...terms,
      draining,
      expiresAt,
      waitsUntil: waitsUntil(this.execution),
    } satisfies LeaseRecord);
    if (!this.execution.hasExpired) writeRecord(expiryFile, expiresAt);
  }

  /** The trials that it runs or is about to. Frees the slots that nobody else will. */
  trials(): string[] {
    const { store } = this.terms;
    const { id } = this.execution;
    return takenSlots(store, id).flatMap((number) => {
      freeIfDamaged(store, id, number);
      const assignment = assignmentIn(store, id, number);
      if (assignment === null) return [];
      const name = partNameOf(assignment);
      if (this.execution.part(name)?.isOpen) return name;
      const since = this.#idleSince.get(`${number} ${name}`) ?? Date.now();
      for (const key of this.#idleSince.keys()) if (key.startsWith(`${number} `)) this.#idleSince.delete(key);
      this.#idleSince.set(`${number} ${name}`, since);
      if (Date.now() - since > UNCLAIMED_MS) freeSlot(store, id, number, name);
      return exists(new Campaign(assignment.folder).attemptFile(assignment)) ? [] : name;
    });
  }

  /** Stops whatever still runs. Its trials are tried elsewhere. */
  async end(): Promise<void> {
    const { execution } = this;
    writeRecord(execution.expiryFile, 0);
    await serialized(execution.id, () => closeExecution(HOOKS, execution, { ending: 'terminated' }));
    rmSync(hostFolder(this.terms.store, execution.id), { recursive: true, force: true });
  }
}
