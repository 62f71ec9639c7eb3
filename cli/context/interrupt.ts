import { constants } from 'node:os';

/** Notes Ctrl-C, a closed terminal or a polite kill, so that a command can end in order. A second one ends it at once. */
export class Interrupt {
  /** The exit status that a shell would report, once a signal has come. */
  status: number | null = null;

  constructor() {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
      process.once(signal, () => {
        this.status ??= 128 + constants.signals[signal];
      });
    }
  }
}
