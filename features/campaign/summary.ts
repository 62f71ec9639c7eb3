import type { Attempt } from '../../domain/campaign/attempt.js';
import { type Arm, type Outline, pairsOf } from '../../domain/campaign/campaign.js';
import { cellsOf } from '../../domain/campaign/cells.js';
import { compareAll, type Side } from '../../domain/campaign/comparison.js';
import { datasetByTest, datasetsOf, datasetWarnings } from '../../domain/campaign/datasets.js';
import type { Ledger } from '../../domain/campaign/ledger.js';
import { BUDGET } from '../../domain/campaign/ledger.js';
import { leftOutText } from '../../domain/campaign/left-out.js';
import { replaysOf, sameText, samplesAmong } from '../../domain/campaign/replays.js';
import { lastAttempts } from '../../domain/campaign/root-causes.js';
import { type ArmSetups, setupWarnings } from '../../domain/campaign/setup.js';
import type { Dataset, Summary } from '../../domain/campaign/summary.js';
import { dollarsOf, sumKnown } from '../../domain/claude/spending.js';
import type { Answer } from '../../domain/common/answer.js';
import { firstOf, shorten } from '../../domain/common/text.js';
import { utcSeconds } from '../../domain/common/time.js';
import { unpricedTokensOf, unpricedWarning } from '../../domain/concorde/workers.js';
import type { Rejudged } from '../../domain/results/campaigns.js';
import type { ResultOf } from '../../domain/results/index.js';
import type { Execution } from '../../engine/executions/execution.js';
import { datasetTable, datasetTitle } from '../../report/datasets.js';
import { range } from '../../report/wording.js';
import { predictionFiles, saveAllPredictions } from './predictions.js';
import { closeLedger } from './settle.js';
import { Campaign } from './store.js';

export function sideOf({ cells, tests }: Pick<Summary, 'cells' | 'tests'>, arm: string, name = arm): Side {
  const datasets = datasetByTest({ tests });
  const own = cells.filter((cell) => cell.arm === arm);
  return { name, cells: own.map((cell) => ({ ...cell, dataset: datasets.get(cell.test) })) };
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
function interferenceIn(campaign: Campaign, { firstRepeats, repeats, arms }: Outline, attempts: Attempt[]): string[] {
  const marked = campaign.cancelled();
  const cancelled = lastAttempts(attempts).filter(({ trial, status }) => status === 'unjudged' && marked.has(trial));
  return [
    cancelled.length > 0 &&
      `Cancelled trials (${firstOf(cancelled.map(({ trial }) => `#${trial}`))}) count towards no rate. If they were about to fail, the rates are too high.`,
    firstRepeats !== undefined &&
      arms.length > 1 &&
      `Its repeats were raised from ${firstRepeats} to ${repeats}. If the results so far led to that, the chance of a false difference is above 5%.`,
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
  const cells = cellsOf(pairsOf(outline), outline.repeats, attempts);
  const total = (field: keyof Summary['totals']): number => cells.reduce((sum, cell) => sum + cell[field], 0);
  const [baseline, ...others] = outline.arms.map(({ name }) => sideOf({ cells, tests: outline.tests }, name));
  const replays = replaysOf(outline, attempts);
  const samples = samplesAmong(outline, attempts);
  const unpriced = unpricedTokensOf(samples.flatMap(({ workers }) => workers ?? []));
  const datasets = datasetsOf(outline, cells, samples, (dataset, arm) =>
    predictionFiles(campaign, dataset, arm, outline.repeats),
  );
  return {
    campaign: campaign.id,
    name: outline.name,
    state: stateOf(ledger),
    reason: reasonOf(ledger, campaign.id),
    cause: ledger.halt?.cause ?? null,
    notice: outline.notice,
    started_at: utcSeconds(ledger.startedAt),
    tests: outline.tests,
    arms: outline.arms.map(({ name, commit, model }) => ({ name, commit, model })),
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
      ...interferenceIn(campaign, outline, samples),
      ...datasets.flatMap(datasetWarnings),
      ...(unpriced > 0 ? [unpricedWarning(unpriced)] : []),
    ],
    cells,
    ...(datasets.length > 0 && { datasets }),
    comparisons: baseline && cells.length > 0 ? compareAll(others.map((candidate) => ({ baseline, candidate }))) : [],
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

export async function summarize(execution: Execution): Promise<Answer> {
  closeLedger(Campaign.of(execution));
  return answerWithSummary(execution);
}
