// A dataset's table, as every format words it.
import type { Dataset, DatasetRow } from '../domain/campaign/summary.js';
import { tokenCount } from '../domain/concorde/workers.js';
import { count } from './shared/words.js';
import { alignedRows } from './text.js';
import { dollars, range } from './wording.js';

export const DATASET_HEADS = ['Arm', 'Resolved', 'Rate', '95% interval', 'Unjudged', 'Flagged', 'Cost', 'Tokens'];

export const DATASET_LEGEND =
  'Rates are of all valid instances. One with repeats counts by the share that resolved it, and an unjudged one or a flagged trial as unresolved. Cost and tokens are of all attempts, with their workers.';

export const resolvedText = ({ resolved }: DatasetRow, { instances }: Dataset): string =>
  `${Number(resolved.toFixed(2))} of ${instances}`;

/** In the order of `DATASET_HEADS`. */
export const datasetRows = (dataset: Dataset): string[][] =>
  dataset.rows.map((row) => [
    row.arm,
    resolvedText(row, dataset),
    row.rate === null ? 'unknown' : `${(row.rate * 100).toFixed(1)}%`,
    range(row.interval),
    String(row.unjudged_instances),
    String(row.flagged.length),
    dollars(row.total_cost_usd, row.cost_complete),
    row.tokens === null ? 'unknown' : tokenCount(row.tokens).toLocaleString('en'),
  ]);

/** As "lite: 19 of 20 instances are valid, with 2 repeats each". */
export function datasetTitle({ name, instances, left_out }: Dataset, repeats: number): string {
  const all = count(instances + left_out.length, 'instance');
  return `${name}: ${instances} of ${all} ${instances === 1 ? 'is' : 'are'} valid${repeats > 1 ? `, with ${repeats} repeats each` : ''}`;
}

/** For a terminal. */
export function datasetTable(dataset: Dataset): string[] {
  return alignedRows([DATASET_HEADS, ...datasetRows(dataset)]);
}
