// What all formats are rendered from.

import type { Attempt, TranscriptFiles } from '../domain/campaign/attempt.js';
import { isSample } from '../domain/campaign/campaign.js';
import { cellKey } from '../domain/campaign/cells.js';
import type { Cell, Summary } from '../domain/campaign/summary.js';
import { groupBy } from '../domain/common/lists.js';
import type { Worker } from '../domain/concorde/workers.js';
import type { Trend } from '../domain/trend/trend-schema.js';
import type { TrialStatus } from '../domain/verdicts/verdict.js';

export interface ReportInput {
  title: string;
  notice: string | null;
  /** When its files were read. */
  madeAt: number;
  /** Null for a single command or trial. */
  summary: Summary | null;
  attempts: Attempt[];
  /** A campaign's attempts that have not ended. They count for nothing, and only the page shows them. */
  running?: Attempt[];
  /** Of the campaign's name, up to it, if there are earlier ones. */
  trend?: Trend;
  /** For a single command or trial: it is a replay, even if it has nothing to compare. */
  isReplay?: boolean;
}

export interface Trial {
  /** It gives the trial its result. */
  last: Attempt;
  earlier: Attempt[];
}

export interface Report extends Omit<ReportInput, 'attempts'> {
  trials: Trial[];
}

export function trialsOf(attempts: Attempt[]): Trial[] {
  const latestFirst = attempts.toSorted((a, b) => a.trial - b.trial || b.attempt - a.attempt);
  return [...groupBy(latestFirst, ({ trial }) => trial).values()].map(([last, ...earlier]) => ({ last, earlier }));
}

export const reportOf = ({ attempts, ...rest }: ReportInput): Report => ({ ...rest, trials: trialsOf(attempts) });

export const resultsOf = ({ trials }: Report): Attempt[] => trials.map(({ last }) => last);

export const attemptsOf = ({ trials }: Report): Attempt[] => trials.flatMap(({ last, earlier }) => [last, ...earlier]);

/** Whether a trial of a campaign is one of its replays, which come first. */
export const isCampaignReplay = ({ summary }: Pick<Report, 'summary'>, { trial }: Attempt): boolean =>
  trial <= (summary?.replays?.length ?? 0);

/** All that rates, causes and costs are made of. */
export const withoutReplays = (report: Report): Report => ({
  ...report,
  trials: report.trials.filter(({ last }) => !isCampaignReplay(report, last)),
  running: report.running?.filter((attempt) => !isCampaignReplay(report, attempt)),
});

/** Undefined for a session's transcript. */
export const workerOf = ({ workers }: Attempt, { worker }: TranscriptFiles): Worker | undefined =>
  workers?.find(({ id }) => id === worker);

/** For each test but the replays, its cell in each arm. An arm that does not run the test has none. */
export function rowsOf({ tests, arms, cells }: Summary): { test: string; type: string; cells: (Cell | undefined)[] }[] {
  const byKey = new Map(cells.map((cell) => [cellKey(cell), cell]));
  return tests.filter(isSample).map(({ name: test, type }) => ({
    test,
    type,
    cells: arms.map(({ name: arm }) => byKey.get(cellKey({ test, arm }))),
  }));
}

/** Without the instances of datasets, which have a table of their own. */
export const rowsBesideDatasets = (summary: Summary): ReturnType<typeof rowsOf> =>
  rowsOf({ ...summary, tests: summary.tests.filter(({ dataset }) => dataset === undefined) });

/** The trials of one result by their cause, the commonest first. */
export function causesOf(report: Report, status: TrialStatus): [cause: string, results: [Attempt, ...Attempt[]]][] {
  const results = resultsOf(report).filter((result) => result.status === status);
  return [...groupBy(results, ({ cause }) => cause)].sort(([, a], [, b]) => b.length - a.length);
}
