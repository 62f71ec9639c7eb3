// The reasons for which CI should fail.
import { belowRate, isRegression, wasCompared } from './comparison.js';
import { datasetByTest } from './datasets.js';
import type { Summary } from './summary.js';

export interface GateOptions {
  failUnder?: number;
  failOnRegression?: boolean;
  failOnChange?: boolean;
}

export type Gated = Pick<Summary, 'cells' | 'comparisons' | 'replays' | 'datasets'> & Partial<Pick<Summary, 'tests'>>;

export function gateFailures(
  { cells, comparisons, replays = [], tests = [], datasets = [] }: Gated,
  { failUnder, failOnRegression }: GateOptions,
): string[] {
  const instances = datasetByTest({ tests });
  const lowDatasets = datasets.flatMap(({ name, instances: all, rows }) =>
    rows
      .filter(({ rate }) => (rate ?? 0) < (failUnder ?? 0))
      .map(
        ({ arm, resolved }) =>
          `${name} with ${arm} resolved ${Number(resolved.toFixed(2))} of ${all}, under ${failUnder}.`,
      ),
  );
  const others = cells.filter(({ test }) => !instances.has(test));
  const low = belowRate(others, failUnder ?? 0).map(({ test, arm, passed, failed }) => {
    const how =
      passed + failed === 0 ? 'has no judged trial' : `passed ${passed} of ${passed + failed}, under ${failUnder}`;
    return `${test}${arm && ` with ${arm}`} ${how}.`;
  });
  const mayBeWorse = comparisons.filter((one) => isRegression(one) || !wasCompared(one));
  // Under any of the flags, so that a suite of recordings cannot go unheeded.
  const changed = replays
    .filter(({ replay }) => replay !== 'same')
    .map(({ test, arm, detail }) => `${test}${arm && ` with ${arm}`}: ${detail}`);
  return [...changed, ...low, ...lowDatasets, ...(failOnRegression ? mayBeWorse.map(({ detail }) => detail) : [])];
}
