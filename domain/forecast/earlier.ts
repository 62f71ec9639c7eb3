// Which trials of earlier campaigns say something about a plan's.
import type { Arm } from '../campaign/campaign.js';

/** A judged trial of a test with the same name and definition. Its cost and time are of all its attempts. */
export interface EarlierTrial {
  arm: Arm;
  hasPassed: boolean;
  costUsd: number | null;
  isCostComplete: boolean;
  seconds: number;
}

/** By the test's name. */
export type EarlierTrials = Map<string, EarlierTrial[]>;

/** Both have Concorde or neither has, and they name the same models. */
export const areAlike = (a: Arm, b: Arm): boolean =>
  (a.commit === null) === (b.commit === null) &&
  a.model === b.model &&
  (a.commit === null || a.workerModel === b.workerModel);

export const trialsLike = (earlier: EarlierTrials, test: string, arm: Arm): EarlierTrial[] =>
  earlier.get(test)?.filter((trial) => areAlike(trial.arm, arm)) ?? [];
