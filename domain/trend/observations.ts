// What one campaign shows of each test with each arm. A dataset counts as one test.
import type { Attempt } from '../campaign/attempt.js';
import { type Arm, type Outline, pairsOf } from '../campaign/campaign.js';
import { cellsOf, costAndTimeOf } from '../campaign/cells.js';
import { countOf, datasetByTest } from '../campaign/datasets.js';
import { lastAttempts } from '../campaign/root-causes.js';
import { aspectsOf } from '../campaign/setup.js';
import type { Cell } from '../campaign/summary.js';
import { groupBy } from '../common/lists.js';
import type { Sample } from '../statistics/change-points.js';
import { intervalOverInstances, resolvedAmong } from '../statistics/instances.js';
import { sum } from '../statistics/statistics.js';
import type { Point, Trend } from './trend-schema.js';

export interface Observation {
  test: string;
  isDataset: boolean;
  arm: Arm;
  outline: Outline;
  point: Omit<Point, 'changes'>;
  sample: Sample;
  aspects: ReturnType<typeof aspectsOf>;
  /** The digest of the test, or of each instance, by its name. Null where that cannot be read. */
  definitions: Map<string, string | null>;
}

function datasetRate(cells: Cell[]): Pick<Point, 'rate' | 'interval'> {
  const counts = cells.map(countOf);
  return counts.some(({ judged }) => judged > 0)
    ? { rate: resolvedAmong(counts) / counts.length, interval: intervalOverInstances(counts) }
    : { rate: null, interval: null };
}

export function observationsOf(
  campaign: Trend['campaigns'][number],
  outline: Outline,
  attempts: Attempt[],
  digests: Map<string, string | null>,
): Observation[] {
  const datasets = datasetByTest(outline);
  const keyOf = ({ test, arm }: Cell | Attempt): string => JSON.stringify([datasets.get(test) ?? test, arm]);
  const results = groupBy(lastAttempts(attempts), keyOf);
  return [...groupBy(cellsOf(pairsOf(outline), outline.repeats, attempts), keyOf)].map(([key, cells]) => {
    const [first] = cells;
    const [isDataset, arm] = [datasets.has(first.test), outline.arms.find(({ name }) => name === first.arm) as Arm];
    const judged = results.get(key)?.filter(({ status }) => status !== 'unjudged') ?? [];
    const total = (field: 'passed' | 'failed' | 'unjudged'): number => sum(cells.map((cell) => cell[field]));
    const counts = cells.map((cell) => [cell.test, countOf(isDataset ? cell : { ...cell, flagged: 0 })] as const);
    return {
      ...{ test: datasets.get(first.test) ?? first.test, isDataset, arm, outline },
      point: {
        ...campaign,
        ...{ commit: arm.commit, working_tree: arm.snapshot !== undefined },
        ...{ passed: total('passed'), failed: total('failed'), unjudged: total('unjudged') },
        ...(isDataset ? datasetRate(cells) : { rate: first.rate, interval: first.interval }),
        ...costAndTimeOf(judged),
      },
      sample: new Map(counts.filter(([, count]) => count.judged > 0)),
      aspects: aspectsOf(judged.flatMap(({ setup }) => setup ?? [])),
      definitions: new Map(cells.map(({ test }) => [test, digests.get(test) ?? null])),
    };
  });
}
