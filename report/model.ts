// What all formats are rendered from.

import type { Attempt, TranscriptFiles } from '../domain/campaign/attempt.js';
import { cellKey } from '../domain/campaign/cells.js';
import type { Cell, Summary } from '../domain/campaign/summary.js';
import type { Worker } from '../domain/concorde/workers.js';
import type { RootCause, TrialStatus } from '../domain/verdicts/verdict.js';

export interface ReportInput {
  title: string;
  notice: string | null;
  /** Null for a single command, which is shown as its one attempt. */
  summary: Summary | null;
  attempts: Attempt[];
}

export interface Trial {
  /** It gives the trial its result. */
  last: Attempt;
  earlier: Attempt[];
}

export interface Report extends Omit<ReportInput, 'attempts'> {
  trials: Trial[];
}

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

export function reportOf({ attempts, ...rest }: ReportInput): Report {
  const latestFirst = attempts.toSorted((a, b) => a.trial - b.trial || b.attempt - a.attempt);
  const trials = [...groupBy(latestFirst, ({ trial }) => trial).values()].map(([last, ...earlier]) => ({
    last,
    earlier,
  }));
  return { ...rest, trials };
}

export const resultsOf = ({ trials }: Report): Attempt[] => trials.map(({ last }) => last);

export const attemptsOf = ({ trials }: Report): Attempt[] => trials.flatMap(({ last, earlier }) => [last, ...earlier]);

/** Undefined for a session's transcript. */
export const workerOf = ({ workers }: Attempt, { worker }: TranscriptFiles): Worker | undefined =>
  workers?.find(({ id }) => id === worker);

/** For each test, its cell in each arm. An arm that does not run the test has none. */
export function rowsOf({ tests, arms, cells }: Summary): { test: string; cells: (Cell | undefined)[] }[] {
  const byKey = new Map(cells.map((cell) => [cellKey(cell), cell]));
  return tests.map(({ name: test }) => ({
    test,
    cells: arms.map(({ name: arm }) => byKey.get(cellKey({ test, arm }))),
  }));
}

/** The trials of one result by their cause, the commonest first. */
export function causesOf(report: Report, status: TrialStatus): [cause: string, results: [Attempt, ...Attempt[]]][] {
  const results = resultsOf(report).filter((result) => result.status === status);
  return [...groupBy(results, ({ cause }) => cause)].sort(([, a], [, b]) => b.length - a.length);
}

/** The results that have a root cause, by its code and step, the commonest first. */
export function rootCausesOf(results: Attempt[]): { rootCause: RootCause; results: [Attempt, ...Attempt[]] }[] {
  const groups = groupBy(results, ({ rootCause }) => JSON.stringify([rootCause?.code, rootCause?.step]));
  return [...groups.values()]
    .sort((a, b) => b.length - a.length)
    .flatMap((group) => (group[0].rootCause ? { rootCause: group[0].rootCause, results: group } : []));
}
