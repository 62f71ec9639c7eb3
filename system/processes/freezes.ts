// Time in which a process did not run: the lid was closed, the machine was paused, or the process was stopped.
// No clock leaves all three out, so a freeze is told by a timer that comes far too late.

/** In milliseconds since the epoch. */
export interface Freeze {
  from: number;
  to: number;
}

const TICK_MS = 2000;
const MIN_FREEZE_MS = 5000;
const MAX_KEPT = 1000;

export const frozenMs = (freezes: Freeze[], since: number, until = Date.now()): number =>
  freezes.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(to, until) - Math.max(from, since)), 0);

/** Notes the freezes of this process. */
export class FreezeWatch {
  #freezes: Freeze[];
  #seenAt = Date.now();
  #steadyAt = performance.now();
  #pausedMs = 0;
  readonly #timer = setInterval(() => this.freezes(), TICK_MS).unref();

  constructor(
    private readonly noted: (freezes: Freeze[]) => void = () => {},
    earlier: Freeze[] = [],
  ) {
    this.#freezes = earlier;
  }

  /** It looks at the clock itself, since after a freeze any other timer may come before ours. */
  freezes(): Freeze[] {
    const freeze = { from: this.#seenAt, to: Date.now() };
    const steadyGap = performance.now() - this.#steadyAt;
    [this.#seenAt, this.#steadyAt] = [freeze.to, this.#steadyAt + steadyGap];
    if (steadyGap >= MIN_FREEZE_MS) this.#pausedMs += steadyGap;
    if (freeze.to - freeze.from >= MIN_FREEZE_MS) {
      this.#freezes = [...this.#freezes, freeze].slice(-MAX_KEPT);
      this.noted(this.#freezes);
    }
    return this.#freezes;
  }

  /** The frozen time through which the steady clock ran on. It does not in a suspend. */
  pausedMs(): number {
    this.freezes();
    return this.#pausedMs;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}

const MAX_TIMER_MS = 2 ** 31 - 1;

/** Like `setTimeout`, but frozen time does not count. It gives what clears it. */
export function setAwakeTimeout(then: () => void, ms: number, watch: FreezeWatch): () => void {
  const [began, pausedBefore] = [performance.now(), watch.pausedMs()];
  let timer: NodeJS.Timeout;
  const look = (): void => {
    const left = ms + watch.pausedMs() - pausedBefore - (performance.now() - began);
    if (left < 1) then();
    else timer = setTimeout(look, Math.min(left, MAX_TIMER_MS));
  };
  timer = setTimeout(look, Math.min(ms, MAX_TIMER_MS));
  return () => clearTimeout(timer);
}
