// Pairs the predictions of a file with their instances, before anything is run.
import { type GradingOptions, type Instance, invalidCase } from '../../domain/case/instance.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { firstOf } from '../../domain/common/text.js';
import { type Listed, MAX_PREDICTIONS } from '../../domain/predictions/predictions.js';
import type { Submission } from '../../engine/executions/submission.js';
import { expandHome, realPath } from '../../system/files/paths.js';
import { warn } from '../../system/warnings.js';
import { type Prediction, readPredictions } from '../case/predictions-file.js';
import { type Dataset, readDataset } from '../grade/instances.js';
import { settingsOf } from '../grade/request.js';
import { isRepositoryName } from '../prepare/request.js';
import { LIST_FILE, predictionFile, type Runnable } from './files.js';

export interface PredictionsOptions extends GradingOptions {
  predictions: string;
  timeout: number;
  concurrency: number;
}

const refusal = (file: string, why: string): E2eError =>
  new E2eError('invalid_input', `The predictions file ${file} cannot be graded: ${why}.`, { file });

/** Of several for one instance and model, the last counts, as in SWE-bench's harness. */
function chosenFrom(file: string, id: string | undefined): { chosen: Prediction[]; replaced: number } {
  const all = readPredictions(file).filter(({ instance_id }) => id === undefined || instance_id === id);
  const keyOf = (one: Prediction): string => JSON.stringify([one.instance_id, one.model_name_or_path ?? null]);
  const chosen = [...new Map(all.map((one) => [keyOf(one), one])).values()];
  if (chosen.length === 0) throw refusal(file, `it holds no prediction${id === undefined ? '' : ` for "${id}"`}`);
  if (chosen.length > MAX_PREDICTIONS)
    throw refusal(file, `it holds ${chosen.length} predictions. Split it into files of at most ${MAX_PREDICTIONS}`);
  // Under another name, every patch would pass for empty.
  const bare = chosen.find((one) => !('model_patch' in one));
  if (bare) throw refusal(file, `that for ${bare.instance_id} has no \`model_patch\`. No change is written as ""`);
  return { chosen, replaced: all.length - chosen.length };
}

const byId = ({ instances, unusable }: Dataset): Map<string, Instance | E2eError> =>
  new Map<string, Instance | E2eError>([
    ...instances.map((instance) => [instance.id, instance] as const),
    ...unusable.map(({ id, error }) => [id, error] as const),
  ]);

/** Without a project, each base commit is fetched. */
export async function predictionsSubmission(
  project: string | null,
  options: PredictionsOptions,
  caller: Environment,
): Promise<Submission> {
  const [file, instanceFile] = [options.predictions, options.instance].map((path) =>
    realPath(expandHome(path, caller)),
  ) as [string, string];
  const settings = settingsOf(options, options.timeout, caller);
  const { chosen, replaced } = chosenFrom(file, options.id);
  const known = byId(await readDataset(instanceFile, {}));
  const ids = chosen.map(({ instance_id }) => instance_id);
  if (!ids.some((id) => known.has(id)))
    throw refusal(file, `${instanceFile} has none of its instances, such as ${firstOf(ids, 3)}`);

  const runnable: Runnable[] = [];
  const list = chosen.map(({ instance_id: id, model_name_or_path, model_patch: patch }): Listed => {
    const listed = { instance: id, model: model_name_or_path ?? null, number: null, error: null };
    const instance = known.get(id) ?? invalidCase(id, `it is not in ${instanceFile}`);
    if (instance instanceof E2eError) return { ...listed, error: { ...instance.body } };
    if (!patch?.trim()) return listed;
    if (project === null && !isRepositoryName(instance.repository ?? ''))
      return { ...listed, error: { ...invalidCase(id, 'its `repo` is not owner/name, and no project is given').body } };
    return { ...listed, number: runnable.push({ grading: { ...settings, instance }, patch }) };
  });
  return {
    request: { command: 'grade --predictions', project, file, count: runnable.length, lanes: options.concurrency },
    holds: null,
    attachments: {
      [LIST_FILE]: list,
      ...Object.fromEntries(runnable.map((one, index) => [predictionFile(index + 1), one])),
    },
    admit() {
      if (replaced > 0) warn(`${file} repeats an instance and model ${replaced} time(s). The last of each is graded.`);
    },
  };
}
