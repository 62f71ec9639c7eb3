// How a host gets its trials: it polls the shared task queue while it has room.

import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure } from '@temporalio/activity';
import type { ActivitySlotInfo, CustomSlotSupplier } from '@temporalio/worker';
import type { Activities } from '../../activities/index.js';
import { type Hold, type HostActivities, isPartName, type Offer, type Taker } from '../../domain/protocol/hosts.js';
import type { HostEntry } from '../../domain/results/executions.js';
import { waitsUntil } from '../../engine/executions/delays.js';
import { isWaiting } from '../../features/campaign/assignment.js';
import { hold } from './holds.js';
import type { HostLease } from './lease.js';

/** How long a hold may come after the question for it, and how long what we know of the other hosts is kept. */
const [CONFIRM_MS, OTHERS_MS] = [5000, 10_000];

/** Temporal tries the activity again, and shows the reason meanwhile. */
function declined(why: string): ApplicationFailure {
  return Object.assign(ApplicationFailure.create({ message: why, type: 'declined', category: 'BENIGN' }), {
    stack: '',
  });
}

export class Intake {
  lease: HostLease | null = null;
  isDraining = false;
  readonly #changes = new EventEmitter();
  #isPolling = false;
  #others = { exist: false, until: 0 };

  /** Has it look again whether there is room. */
  wake(): void {
    this.#changes.emit('change');
  }

  /** Null while it takes no trial, whatever room it has. */
  get #open(): HostLease | null {
    const { lease, isDraining } = this;
    return lease?.isInTouch && !isDraining && !lease.hasLapsed && waitsUntil(lease.execution) === null ? lease : null;
  }

  /** Temporal's worker asks this for leave before each poll. */
  readonly polls: CustomSlotSupplier<ActivitySlotInfo> = {
    type: 'custom',
    reserveSlot: async (_, signal) => {
      while (this.#isPolling || !this.#open?.hasRoom) await once(this.#changes, 'change', { signal });
      this.#isPolling = true;
      return {};
    },
    tryReserveSlot: () => null,
    markSlotUsed: () => {},
    releaseSlot: () => {
      this.#isPolling = false;
      this.wake();
    },
  };

  /** Whether another host than this one could take a trial. If that cannot be known, none is taken to. */
  async #hasOthers(listHosts: () => Promise<HostEntry[]>): Promise<boolean> {
    if (performance.now() > this.#others.until) {
      const hosts = await listHosts().catch(() => []);
      const canServe = ({ id, state, waits_until }: HostEntry): boolean =>
        id !== this.lease?.execution.id && state === 'serving' && waits_until === null;
      this.#others = { exist: hosts.some(canServe), until: performance.now() + OTHERS_MS };
    }
    return this.#others.exist;
  }

  /** A poll may outlast the room for which it was made. */
  async take({ part, avoid }: Offer, self: Omit<Taker, 'host'>, listHosts: () => Promise<HostEntry[]>): Promise<Taker> {
    if (avoid !== undefined && avoid === this.lease?.execution.id && (await this.#hasOthers(listHosts)))
      throw declined(`${self.name} leaves it to another host, as its last attempt was here.`);
    const lease = this.#open;
    if (lease && !isWaiting(lease.execution.request('worker').store, part))
      throw declined(`${self.name} does not see it in its store. Is that mounted?`);
    if (!lease?.admit(part, 'taken')) throw declined(`${self.name} has no room.`);
    return { host: lease.execution.id, ...self };
  }

  #leaseOf({ id }: Hold): HostLease | null {
    return this.lease?.execution.id === id ? this.lease : null;
  }

  /** Those on the host's own task queue. */
  activities(home: string, common: Activities): Partial<Activities & HostActivities> {
    return {
      hold: (input) => hold(home, input, (part) => this.#leaseOf(input)?.admit(part, 'held') ?? false),
      confirmHold: async (input) => {
        const isHeld = (): boolean =>
          isPartName(input.part ?? '') && this.#leaseOf(input)?.isHeld(input.part ?? '') === true;
        const until = performance.now() + CONFIRM_MS;
        while (!isHeld() && performance.now() < until) await sleep(5);
        return isHeld();
      },
      acceptTrial: async (input) => {
        if (this.lease === null) throw declined('The host is not serving yet.');
        if (isPartName(input.part) && this.#leaseOf(input)?.mayRun(input.part)) return common.acceptTrial(input);
        throw ApplicationFailure.nonRetryable('The host keeps no slot for this trial.', 'no_execution');
      },
      closeExecution: (input) => common.closeExecution(input).finally(() => this.wake()),
    };
  }
}
