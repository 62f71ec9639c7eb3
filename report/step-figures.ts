// How each step of a test went in each arm.
import type { Attempt } from '../domain/campaign/attempt.js';
import { groupBy } from '../domain/common/lists.js';
import { workersCostOf } from '../domain/concorde/workers.js';
import { sum } from '../domain/statistics/statistics.js';

export interface StepFigures {
  /** The judged trials that took the step, and those in which it ended well the last time. */
  reached: number;
  good: number;
  /** Means over the trials that took it. The cost is that of its workers. */
  seconds: number;
  costUsd: number | null;
  /** One in which it did not end well. */
  badTrial: number | null;
}

export interface StepRow {
  step: string;
  /** For each arm. Null if none of its trials took the step. */
  arms: (StepFigures | null)[];
}

interface Taken {
  step: string;
  result: Attempt;
  isGood: boolean;
  seconds: number;
  costUsd: number | null;
}

/** In their order. A trial's `test` is left out, since all that follows its preparation lies within that. */
function stepsOf(result: Attempt): Taken[] {
  const { parts = [], phases = [], timeline, workers = [] } = result;
  const periods = [
    ...parts.flatMap((part) => (part.step === 'test' ? [] : { ...part, step: `part ${part.step}` })),
    ...phases,
    ...timeline,
  ].sort((a, b) => a.from - b.from);
  return [...groupBy(periods, ({ step }) => step)].flatMap(([step, own]) => {
    const costUsd = workersCostOf(workers.filter(({ run }) => own.some((one) => 'id' in one && one.id === run)));
    const seconds = sum(own.map(({ from, to }) => Math.max(0, to - from) / 1000));
    return step === undefined ? [] : { step, result, isGood: own.at(-1)?.isGood === true, seconds, costUsd };
  });
}

function figuresOf(taken: Taken[]): StepFigures | null {
  if (taken.length === 0) return null;
  const costs = taken.flatMap(({ costUsd }) => costUsd ?? []);
  return {
    reached: taken.length,
    good: taken.filter(({ isGood }) => isGood).length,
    seconds: sum(taken.map(({ seconds }) => seconds)) / taken.length,
    costUsd: costs.length === 0 ? null : sum(costs) / taken.length,
    badTrial: taken.find(({ isGood }) => !isGood)?.result.trial ?? null,
  };
}

/** Of one test's judged trials. The one that got furthest gives the order. */
export function stepRows(results: Attempt[], arms: string[]): StepRow[] {
  const taken = results.map(stepsOf).sort((a, b) => b.length - a.length);
  return [...groupBy(taken.flat(), ({ step }) => step)].map(([step, own]) => ({
    step,
    arms: arms.map((arm) => figuresOf(own.filter(({ result }) => result.arm === arm))),
  }));
}
