// What lanes and hosts tell each other through Temporal. A host takes from it only names, and what it runs from the store.

/** A trial that waits on the task queue which all hosts of a store share. */
export interface Offer {
  sharedQueue: string;
  /** Its name among a host's parts. */
  part: string;
  /** The host of its last attempt, which may be what is broken. */
  avoid?: string;
  summary: string;
}

/** The host that took a trial. */
export interface Taker {
  /** The execution of its lease. */
  host: string;
  name: string;
  /** Its own task queue. */
  queue: string;
  leaseSeconds: number;
}

/** A trial of a host, or that host's lease if it names no part. */
export interface Hold {
  id: string;
  part?: string;
}

/** Only hosts have these. Histories hold the names. */
export interface HostActivities {
  takeTrial(offer: Offer): Promise<Taker>;
  /** It stays open, and the host sends its heartbeats. */
  hold(hold: Hold): Promise<void>;
  /** Whether the host has that hold, and so keeps a slot. No session starts without it. */
  confirmHold(hold: Hold): Promise<boolean>;
}

/** A host that is out of touch for its lease stops its sessions, which may take this long. */
export const STOP_SECONDS = 10;

export const DEFAULT_LEASE_SECONDS = 30;

export const isPartName = (name: string): boolean => /^[\w-]+\.\d+\.\d+$/.test(name);
