import type { Attempt } from '../../domain/campaign/attempt.js';
import { bisectionOf } from '../../domain/campaign/bisection-result.js';
import { type Arm, type Outline, shownArms } from '../../domain/campaign/campaign.js';
import { cellsOfPlan } from '../../domain/campaign/cells.js';
import { compareAll, type Side } from '../../domain/campaign/comparison.js';
import { datasetByTest, datasetsOf, datasetWarnings } from '../../domain/campaign/datasets.js';
import type { Ledger } from '../../domain/campaign/ledger.js';
import { BUDGET } from '../../domain/campaign/ledger.js';
import { leftOutText } from '../../domain/campaign/left-out.js';
import { outcomesOf } from '../../domain/campaign/outcomes.js';
import { replaysOf, sameText, samplesAmong } from '../../domain/campaign/replays.js';
import { lastAttempts } from '../../domain/campaign/root-causes.js';
import { type ArmSetups, setupWarnings } from '../../domain/campaign/setup.js';
import { lessSaved, type ResultsOf, resultsIn } from '../../domain/campaign/stop-early.js';
import type { Cell, Dataset, Summary } from '../../domain/campaign/summary.js';
import { dollarsOf, sumKnown } from '../../domain/claude/spending.js';
import type { Answer } from '../../domain/common/answer.js';
import { firstOf, shorten } from '../../domain/common/text.js';
import { utcSeconds } from '../../domain/common/time.js';
import { unpricedTokensOf, unpricedWarning } from '../../domain/concorde/workers.js';
import type { Rejudged } from '../../domain/results/campaigns.js';
import type { ResultOf } from '../../domain/results/index.js';
import type { Execution } from '../../engine/executions/execution.js';
import { bisectionLines } from '../../report/bisection.js';
import { datasetTable, datasetTitle } from '../../report/datasets.js';
import { range, savingText } from '../../report/wording.js';
import { predictionFiles, saveAllPredictions } from './predictions.js';
import { Campaign } from './store.js';

export type SideOf = (arm: string, name?: string) => Side;

export function sidesOf(outline: Outline, ledger: Ledger, cells: Cell[], attempts: Attempt[]): SideOf {
  const datasets = datasetByTest(outline);
  let results: ResultsOf | undefined;
  const resultsOf: ResultsOf = (pair) => {
    results ??= resultsIn(outline, { ...ledger, outcomes: outcomesOf(lastAttempts(attempts)) });
    return results(pair);
  };
  return (arm, name = arm) => ({
    name,
    cells: cells.filter((cell) => cell.arm === arm).map((cell) => ({ ...cell, dataset: datasets.get(cell.test) })),
    rounds: {
      most: outline.repeats,
      stopsEarly: outline.stopEarly ?? false,
      resultsOf: (test) => resultsOf({ test, arm }),
    },
  });
}

/** Only judged trials count, since only they are compared. */
export const setupsOf = (attempts: Attempt[], { name: arm, model, workerModel }: Arm, name = arm): ArmSetups => ({
  name,
  model,
  workerModel,
  setups: attempts.flatMap((one) => (one.arm === arm && one.status !== 'unjudged' && one.setup) || []),
});

function unfairnessOf(arms: Arm[], attempts: Attempt[]): string[] {
  const all = arms.map((arm) => setupsOf(attempts, arm));
  const [baseline, ...others] = all;
  return setupWarnings(all, baseline ? others.map((candidate) => [baseline, candidate]) : []);
}

/** What was decided with results in sight. */
export function interferenceIn(campaign: Campaign, attempts: Attempt[]): string[] {
  const [{ firstRepeats, repeats, arms, wasAddedTo }, marked] = [campaign.outline(), campaign.cancelled()];
  const cancelled = lastAttempts(attempts).filter(({ trial, status }) => status === 'unjudged' && marked.has(trial));
  const raised =
    firstRepeats !== undefined &&
    arms.length > 1 &&
    `Its repeats were raised from ${firstRepeats} to ${repeats}. If the results so far led to that, the chance of a false difference is above 5%.`;
  return [
    cancelled.length > 0 &&
      `Cancelled trials (${firstOf(cancelled.map(({ trial }) => `#${trial}`))}) count towards no rate. If they were about to fail, the rates are too high.`,
    wasAddedTo
      ? 'Trials were added after stop_early had looked at its results, so the chance of a false difference is above 5%. A new campaign would confirm one.'
      : raised,
  ].flatMap((warning) => warning || []);
}

export const stateOf = ({ endedAt, halt }: Ledger): Summary['state'] =>
  endedAt === null ? 'running' : (halt?.state ?? 'finished');

function reasonOf({ halt }: Ledger, id: string): string | null {
  if (halt === null) return null;
  const more = halt.cause === BUDGET ? ', with a larger --budget, --budget-seconds or --budget-tokens,' : '';
  return `${halt.reason} \`concorde-e2e resume ${id}\`${more} goes on.`;
}

/** With the attempts that it sums up. */
export function readCampaign(campaign: Campaign): { summary: Summary; attempts: Attempt[] } {
  const damaged: string[] = [];
  const attempts = campaign.attempts((why) => damaged.push(`${why} That attempt is left out.`));
  return { summary: summaryOf(campaign, attempts, damaged), attempts };
}

export function summaryOf(campaign: Campaign, attempts: Attempt[], damaged: string[] = []): Summary {
  const [outline, ledger] = [campaign.outline(), campaign.ledger()];
  const { cells, saving } = lessSaved(outline, ledger, cellsOfPlan(outline, attempts));
  const bisection = outline.bisection && bisectionOf(outline, outline.bisection, ledger);
  const total = (field: keyof Summary['totals']): number => cells.reduce((sum, cell) => sum + cell[field], 0);
  const sideOf = sidesOf(outline, ledger, cells, attempts);
  const [baseline, ...others] = bisection ? [] : outline.arms.map(({ name }) => sideOf(name));
  const replays = replaysOf(outline, attempts);
  const samples = samplesAmong(outline, attempts);
  const unpriced = unpricedTokensOf(samples.flatMap(({ workers }) => workers ?? []));
  const datasets = bisection
    ? []
    : datasetsOf(outline, cells, samples, (dataset, arm) => predictionFiles(campaign, dataset, arm, outline.repeats));
  return {
    campaign: campaign.id,
    name: outline.name,
    state: stateOf(ledger),
    reason: reasonOf(ledger, campaign.id),
    cause: ledger.halt?.cause ?? null,
    notice: outline.notice,
    started_at: utcSeconds(ledger.startedAt),
    tests: outline.tests,
    arms: shownArms(outline).map(({ name, commit, model }) => ({ name, commit, model })),
    repeats: outline.repeats,
    budget: campaign.budget(),
    totals: {
      passed: total('passed'),
      failed: total('failed'),
      unjudged: total('unjudged'),
      pending: total('pending'),
      retried: total('retried'),
    },
    cost_usd: sumKnown(attempts.map(({ costUsd }) => costUsd)),
    cost_complete: samples.every(({ isCostComplete }) => isCostComplete),
    workers_cost_usd: dollarsOf(attempts.map(({ workersCostUsd }) => workersCostUsd)),
    total_cost_usd: dollarsOf(attempts.flatMap(({ costUsd, workersCostUsd }) => [costUsd, workersCostUsd])),
    unpriced_tokens: unpriced,
    warnings: [
      ...damaged,
      ...(outline.warnings ?? []),
      ...unfairnessOf(outline.arms, samples),
      ...interferenceIn(campaign, samples),
      ...datasets.flatMap(datasetWarnings),
      ...(unpriced > 0 ? [unpricedWarning(unpriced)] : []),
    ],
    cells,
    ...(datasets.length > 0 && { datasets }),
    comparisons: baseline && cells.length > 0 ? compareAll(others.map((candidate) => ({ baseline, candidate }))) : [],
    ...(outline.stopEarly && { stop_early: saving }),
    ...(bisection && { bisection }),
    ...(replays.length > 0 && { replays }),
  };
}

const datasetLines = (dataset: Dataset, repeats: number): string[] => [
  ...dataset.left_out.slice(0, 40).map((one) => `Left out: ${shorten(leftOutText(one).replace(/\s+/g, ' '), 500)}`),
  datasetTitle(dataset, repeats),
  ...datasetTable(dataset),
  ...dataset.rows.flatMap(({ arm, predictions: [file] }) => (file ? `Predictions of ${arm}: ${file}` : [])),
];

function summaryLines(summary: Summary): string[] {
  const { cells, comparisons, warnings, reason, notice, repeats, replays = [], datasets = [] } = summary;
  const instances = datasetByTest(summary);
  const lines = cells
    .filter(({ test }) => !instances.has(test))
    .map(({ test, arm, passed, failed, unjudged, interval }) => {
      const apart = unjudged > 0 ? `, ${unjudged} unjudged` : '';
      return `${test} with ${arm}: ${passed} of ${passed + failed} passed${interval ? ` (${range(interval)})` : ''}${apart}`;
    });
  return [
    ...replays
      .filter(({ replay }) => replay !== 'same' && replay !== 'pending')
      .slice(0, 40)
      .map(({ test, arm, replay }) => `${test} with ${arm}: the replay is ${replay}`),
    ...(replays.length > 0 ? [`${sameText(replays)}.`] : []),
    ...lines.slice(0, 40),
    ...datasets.flatMap((dataset) => datasetLines(dataset, repeats)),
    ...comparisons.map(({ detail }) => detail),
    ...(summary.bisection ? bisectionLines(summary.bisection) : []),
    ...(summary.stop_early ? [savingText(summary.stop_early)] : []),
    ...warnings,
    ...[reason, notice].flatMap((line) => line ?? []),
  ];
}

export function answerWithSummary(execution: Execution, more?: Rejudged): Answer {
  const campaign = Campaign.of(execution);
  saveAllPredictions(campaign);
  const { summary } = readCampaign(campaign);
  execution.saveNotes(summaryLines(summary));
  const value = { ...summary, directory: campaign.folder, ...more } satisfies ResultOf<'campaign run'>;
  return { value, outcome: summary.state };
}
