// The reasons for which CI should fail.
import { belowRate, isRegression, wasCompared } from './comparison.js';
import type { Summary } from './summary.js';

export interface GateOptions {
  failUnder?: number;
  failOnRegression?: boolean;
  failOnChange?: boolean;
}

export type Gated = Pick<Summary, 'cells' | 'comparisons' | 'replays'>;

export function gateFailures(
  { cells, comparisons, replays = [] }: Gated,
  { failUnder, failOnRegression }: GateOptions,
): string[] {
  const low = belowRate(cells, failUnder ?? 0).map(({ test, arm, passed, failed }) => {
    const how =
      passed + failed === 0 ? 'has no judged trial' : `passed ${passed} of ${passed + failed}, under ${failUnder}`;
    return `${test}${arm && ` with ${arm}`} ${how}.`;
  });
  const mayBeWorse = comparisons.filter((one) => isRegression(one) || !wasCompared(one));
  // Under any of the flags, so that a suite of recordings cannot go unheeded.
  const changed = replays
    .filter(({ replay }) => replay !== 'same')
    .map(({ test, arm, detail }) => `${test}${arm && ` with ${arm}`}: ${detail}`);
  return [...changed, ...low, ...(failOnRegression ? mayBeWorse.map(({ detail }) => detail) : [])];
}
