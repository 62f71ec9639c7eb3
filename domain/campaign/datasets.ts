// A dataset's figures on each arm. Each of its instances is a test of the plan.
import { dollarsOf } from '../claude/spending.js';
import { groupBy } from '../common/lists.js';
import { firstOf } from '../common/text.js';
import { sumTokens } from '../concorde/workers.js';
import { FLAGGED } from '../kinds/case.js';
import { intervalOverInstances, resolvedAmong } from '../statistics/instances.js';
import { type Count, sum } from '../statistics/statistics.js';
import type { Attempt } from './attempt.js';
import type { Outline } from './campaign.js';
import { totalCostOf } from './cells.js';
import type { Cell, Dataset, DatasetRow } from './summary.js';

type Tests = Pick<Outline, 'tests'>;

/** The dataset of each test that is in one, by the test's name. */
export const datasetByTest = ({ tests }: Tests): Map<string, string> =>
  new Map(tests.flatMap(({ name, dataset }) => (dataset === undefined ? [] : [[name, dataset]])));

export const datasetNames = (outline: Tests & Pick<Outline, 'leftOut'>): string[] => [
  ...new Set([...datasetByTest(outline).values(), ...(outline.leftOut ?? []).map(({ dataset }) => dataset)]),
];

/** Leaving a flagged trial out would flatter an arm that looks for the answer when it is stuck. */
export const countOf = ({ passed, failed, flagged = 0 }: Pick<Cell, 'passed' | 'failed' | 'flagged'>): Count => ({
  passed,
  judged: passed + failed + flagged,
});

function rowOf(arm: string, cells: Cell[], attempts: Attempt[], predictions: string[]): DatasetRow {
  const counts = cells.map(countOf);
  const total = (field: keyof DatasetRow['trials']): number => sum(cells.map((cell) => cell[field]));
  const [resolved, unjudged] = [resolvedAmong(counts), counts.filter(({ judged }) => judged === 0).length];
  const workers = attempts.flatMap((attempt) => attempt.workers ?? []);
  const isJudged = unjudged < counts.length;
  return {
    arm,
    resolved,
    rate: isJudged ? resolved / counts.length : null,
    interval: isJudged ? intervalOverInstances(counts) : null,
    unjudged_instances: unjudged,
    trials: {
      passed: total('passed'),
      failed: total('failed'),
      unjudged: total('unjudged'),
      pending: total('pending'),
    },
    flagged: [...new Set(attempts.filter(({ cause }) => cause === FLAGGED).map(({ trial }) => trial))],
    total_cost_usd: dollarsOf(attempts.map(totalCostOf)),
    cost_complete:
      attempts.every(({ isCostComplete }) => isCostComplete) &&
      workers.every(({ usage_complete, unpriced_tokens }) => usage_complete && unpriced_tokens === 0),
    tokens: sumTokens([...attempts, ...workers].map(({ tokens }) => tokens ?? null)),
    predictions,
  };
}

export function datasetsOf(
  outline: Outline,
  cells: Cell[],
  attempts: Attempt[],
  predictionsOf: (dataset: string, arm: string) => string[],
): Dataset[] {
  const datasets = datasetByTest(outline);
  const keyOf = ({ test, arm }: Cell | Attempt): string => JSON.stringify([datasets.get(test), arm]);
  const [cellsBy, attemptsBy] = [groupBy(cells, keyOf), groupBy(attempts, keyOf)];
  return datasetNames(outline).map((name) => ({
    name,
    instances: outline.tests.filter(({ dataset }) => dataset === name).length,
    left_out: (outline.leftOut ?? []).flatMap(({ dataset, ...rest }) => (dataset === name ? rest : [])),
    rows: outline.arms.map(({ name: arm }) => {
      const key = JSON.stringify([name, arm]);
      return rowOf(arm, cellsBy.get(key) ?? [], attemptsBy.get(key) ?? [], predictionsOf(name, arm));
    }),
  }));
}

export function datasetWarnings({ name, left_out, rows }: Dataset): string[] {
  const unchecked = left_out.filter(({ reason }) => reason === 'not_validated').map(({ instance }) => instance);
  return [
    unchecked.length > 0 &&
      `The machine or the network failed while ${name} was validated, so it lacks instances that may be sound: ${firstOf(unchecked)}.`,
    ...rows.map(
      ({ arm, unjudged_instances: count }) =>
        count > 0 &&
        `${count} instance(s) of ${name} have no verdict with ${arm}. They count as unresolved, so its rate may be too low.`,
    ),
    ...rows.map(
      ({ arm, flagged }) =>
        flagged.length > 0 &&
        `Trials of ${name} with ${arm} were flagged: ${firstOf(flagged.map((trial) => `#${trial}`))}. Each counts as unresolved, unless a later attempt was judged.`,
    ),
  ].flatMap((warning) => warning || []);
}
