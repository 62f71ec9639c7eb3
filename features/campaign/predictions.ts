// A dataset's predictions, in files that SWE-bench's harness loads. It takes one for each instance, so each repeat has a file.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Attempt } from '../../domain/campaign/attempt.js';
import { datasetNames } from '../../domain/campaign/datasets.js';
import { lastAttempts } from '../../domain/campaign/root-causes.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readText } from '../../system/files/json.js';
import { exists } from '../../system/files/paths.js';
import { replaceFile } from '../../system/files/replace.js';
import { type Prediction, writePredictions } from '../case/predictions-file.js';
import { PATCH_FILE } from '../case/record.js';
import { attemptName, Campaign, digestOf, type Which } from './store.js';

const patchFile = (campaign: Campaign, which: Which): string => campaign.file('trials', attemptName(which), PATCH_FILE);

/** The trial's host may be another, and its project may be cleaned away. */
export function keepPatch(trial: Execution): void {
  const own = trial.part('test')?.file(PATCH_FILE);
  const patch = own === undefined || trial.hasLostKeys ? null : readText(own);
  if (patch === null) return;
  const file = patchFile(Campaign.of(trial), trial.request('trial'));
  mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, trial.redactor()(patch));
}

/** Two names never give the same text. */
function asFileName(name: string): string {
  const plain = name.replace(/[^\w-]+/g, '-').slice(0, 100);
  return plain === name ? name : `${plain}-${digestOf(name).slice(0, 6)}`;
}

const filesOf = (campaign: Campaign, dataset: string, arm: string, repeats: number): string[] =>
  Array.from({ length: repeats }, (_, index) =>
    campaign.file('predictions', asFileName(dataset), `${asFileName(arm)}${index > 0 ? `.${index + 1}` : ''}.jsonl`),
  );

/** Those that have been written, by repeat. */
export const predictionFiles = (campaign: Campaign, dataset: string, arm: string, repeats: number): string[] =>
  filesOf(campaign, dataset, arm, repeats).filter(exists);

/** Every instance has a line. Without a verdict its patch is empty, which the harness counts as not resolved. */
export function saveAllPredictions(campaign: Campaign): void {
  if (!campaign.exists) return;
  const outline = campaign.outline();
  const names = datasetNames(outline);
  if (names.length === 0 || outline.bisection) return;
  const keyOf = ({ test, arm, repeat }: Pick<Attempt, 'test' | 'arm' | 'repeat'>): string =>
    JSON.stringify([test, arm, repeat]);
  const judged = lastAttempts(campaign.attempts()).filter(({ status }) => status !== 'unjudged');
  const results = new Map(judged.map((attempt) => [keyOf(attempt), attempt]));
  for (const dataset of names) {
    const tests = outline.tests.filter((test) => test.dataset === dataset);
    for (const { name: arm } of tests.length === 0 ? [] : outline.arms)
      for (const [index, file] of filesOf(campaign, dataset, arm, outline.repeats).entries()) {
        const predictions = tests.map(({ name: test, instance = '' }): Prediction => {
          const result = results.get(keyOf({ test, arm, repeat: index + 1 }));
          const patch = result && readText(patchFile(campaign, result));
          return { instance_id: instance, model_name_or_path: arm, model_patch: patch ?? '' };
        });
        writePredictions(file, predictions);
      }
  }
}
