// One lease of a host, and the execution whose parts its trials are.
import { mkdirSync, rmSync } from 'node:fs';
import {
  assignmentIn,
  forgetLostHosts,
  freeSlot,
  hostFolder,
  type Lease,
  leaseFile,
  leaseOf,
  partNameOf,
  takenSlots,
} from '../activities/campaign/hosts.js';
import { Campaign } from '../activities/campaign/store.js';
import { closeExecution } from '../activities/executions/close.js';
import { Execution } from '../activities/executions/execution.js';
import { inTurn } from '../activities/executions/turns.js';
import { writeRecord } from '../activities/files/json.js';
import { isTaken } from '../activities/files/paths.js';
import type { Environment } from '../domain/secrets.js';

export type Terms = Pick<Lease, 'name' | 'namespace' | 'queue' | 'slots'> & { store: string; leaseMs: number };

/** A campaign frees a slot as it counts its trial. One that has not in this long is gone, or never started the trial. */
const UNCLAIMED_MS = 60_000;

export class Shift {
  readonly #idleSince = new Map<string, number>();

  private constructor(
    readonly execution: Execution,
    private readonly terms: Terms,
  ) {}

  /** A worker that is started again in time goes on with its lease, and so with its sessions. */
  static async begin(home: string, terms: Terms, environment: Environment): Promise<Shift> {
    const { store, namespace } = terms;
    forgetLostHosts(store);
    for (const execution of Execution.allOpen(home)) {
      const shift = new Shift(execution, { ...terms, store: execution.request('worker').store });
      if (
        shift.terms.store === store &&
        leaseOf(store, execution.id)?.namespace === namespace &&
        !execution.hasExpired
      ) {
        execution.refreshEnvironment(environment);
        return shift;
      }
      await shift.end();
    }
    return new Shift(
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
    writeRecord(leaseFile(store, id), { version: 1, id, ...terms, draining, expiresAt } satisfies Lease);
    if (!this.execution.hasExpired) writeRecord(expiryFile, expiresAt);
  }

  /** The trials that it runs or is about to. Frees the slots that nobody else will. */
  trials(): string[] {
    const { store } = this.terms;
    const { id } = this.execution;
    return takenSlots(store, id).flatMap((number) => {
      const assignment = assignmentIn(store, id, number);
      if (assignment === null) return [];
      const name = partNameOf(assignment);
      if (this.execution.part(name)?.isOpen) return name;
      const since = this.#idleSince.get(`${number} ${name}`) ?? Date.now();
      for (const key of this.#idleSince.keys()) if (key.startsWith(`${number} `)) this.#idleSince.delete(key);
      this.#idleSince.set(`${number} ${name}`, since);
      if (Date.now() - since > UNCLAIMED_MS) freeSlot(store, id, number, name);
      return isTaken(new Campaign(assignment.folder).attemptFile(assignment)) ? [] : name;
    });
  }

  /** Stops whatever still runs. Its trials are tried elsewhere. */
  async end(): Promise<void> {
    const { execution } = this;
    writeRecord(execution.expiryFile, 0);
    await inTurn(execution.id, () => closeExecution(execution, { ending: 'terminated' }));
    rmSync(hostFolder(this.terms.store, execution.id), { recursive: true, force: true });
  }
}
