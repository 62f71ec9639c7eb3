// The reasons for which CI should fail.
import { belowRate, isRegression, wasCompared } from './comparison.js';
import type { Summary } from './summary.js';

export interface GateOptions {
  failUnder?: number;
  failOnRegression?: boolean;
}

export function gateFailures(
  { cells, comparisons }: Pick<Summary, 'cells' | 'comparisons'>,
  { failUnder, failOnRegression }: GateOptions,
): string[] {
  const low = belowRate(cells, failUnder ?? 0).map(({ test, arm, passed, failed }) => {
    const how =
      passed + failed === 0 ? 'has no judged trial' : `passed ${passed} of ${passed + failed}, under ${failUnder}`;
    return `${test}${arm && ` with ${arm}`} ${how}.`;
  });
  const mayBeWorse = comparisons.filter((one) => isRegression(one) || !wasCompared(one));
  return [...low, ...(failOnRegression ? mayBeWorse.map(({ detail }) => detail) : [])];
}
