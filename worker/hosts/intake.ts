// How a host gets its trials: it polls the shared task queue while it has room.
import { EventEmitter, once } from 'node:events';
import { ApplicationFailure } from '@temporalio/activity';
import type { ActivitySlotInfo, CustomSlotSupplier } from '@temporalio/worker';
import type { Activities } from '../../activities/index.js';
import { type HostActivities, isPartName, type Offer, type Taker } from '../../domain/protocol/hosts.js';
import type { HostEntry } from '../../domain/results/executions.js';
import { waitsUntil } from '../../engine/executions/delays.js';
import { hold } from './holds.js';
import type { HostLease } from './lease.js';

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

  /** A poll may outlast the room for which it was made. */
  async take({ part, avoid }: Offer, self: Omit<Taker, 'host'>, listHosts: () => Promise<HostEntry[]>): Promise<Taker> {
    const canServe = ({ id, state, waits_until }: HostEntry): boolean =>
      id !== avoid && state === 'serving' && waits_until === null;
    if (avoid !== undefined && avoid === this.lease?.execution.id && (await listHosts()).some(canServe))
      throw declined(`${self.name} leaves it to another host, as its last attempt was here.`);
    const lease = this.#open;
    if (!isPartName(part) || !lease?.admit(part)) throw declined(`${self.name} has no room.`);
    return { host: lease.execution.id, ...self };
  }

  /** Those on the host's own task queue. */
  activities(home: string, common: Activities): Partial<Activities & HostActivities> {
    return {
      hold: (input) => hold(home, input),
      // A trial whose lane was held up may come after its slot has gone to another.
      acceptTrial: async (input) => {
        const { lease } = this;
        if (lease === null || (lease.execution.id === input.id && isPartName(input.part) && !lease.admit(input.part)))
          throw declined('The host has no room yet.');
        return common.acceptTrial(input);
      },
      closeExecution: (input) => common.closeExecution(input).finally(() => this.wake()),
    };
  }
}
