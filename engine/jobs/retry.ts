// What follows when a job that is safe to repeat has lost its process.
import { MAX_LOSSES } from '../../domain/protocol/protocol.js';

/** `giveUp` is told what happened, as in "lost its process 4 times". It throws the error, or gives the step's last word. */
export const retryLostJob = <T>(losses: number, giveUp: (fate: string) => T): 'again' | T =>
  losses <= MAX_LOSSES ? 'again' : giveUp(`lost its process ${losses} times`);
