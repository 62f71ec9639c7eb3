// SWE-bench's predictions files. Its harness reads `.jsonl` as JSON Lines, `.json` as a list or an object keyed by id,
// and no other name.

import { accessSync, constants, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { isObject, type JsonObject, parseObject, pretty } from '../../domain/common/json.js';
import { withLockFolder } from '../../system/files/lock-folder.js';
import { exists, nearestExisting } from '../../system/files/paths.js';
import { replaceFile } from '../../system/files/replace.js';
import { readUserText } from '../../system/files/user-files.js';
import { warn } from '../../system/warnings.js';

/** Other fields are kept as they are. */
export interface Prediction extends JsonObject {
  instance_id: string;
  model_name_or_path?: string | null;
  model_patch?: string | null;
}

interface Contents {
  shape: 'lines' | 'list' | 'keyed';
  predictions: Prediction[];
}

const MAX_MB = 500;

function predictionOf(value: unknown, place: string): Prediction {
  if (!isObject(value)) throw new Error(`its ${place} is no JSON object`);
  if (typeof value.instance_id !== 'string' || value.instance_id.trim() === '')
    throw new Error(`its ${place} has no \`instance_id\``);
  for (const field of ['model_name_or_path', 'model_patch']) {
    if (typeof (value[field] ?? '') !== 'string') throw new Error(`the \`${field}\` of its ${place} is no text`);
  }
  return value as Prediction;
}

/** By the text alone, since a `.json` file may hold JSON Lines. */
function contentsOf(text: string): Contents {
  const lines = text.split('\n').flatMap((line, index) => (line.trim() ? { line, place: `line ${index + 1}` } : []));
  const [first] = lines;
  if (!first || (lines.length > 1 && parseObject(first.line)))
    return { shape: 'lines', predictions: lines.map(({ line, place }) => predictionOf(parseObject(line), place)) };
  let whole: unknown;
  try {
    whole = JSON.parse(text);
  } catch (error) {
    throw new Error(`it is neither JSON nor JSON Lines: ${messageOf(error).replace(/, (\.\.\.)?".*/s, '')}`);
  }
  if (Array.isArray(whole))
    return { shape: 'list', predictions: whole.map((value, index) => predictionOf(value, `item ${index + 1}`)) };
  if (!isObject(whole) || 'instance_id' in whole || 'model_patch' in whole)
    return { shape: 'lines', predictions: [predictionOf(whole, first.place)] };
  const predictions = Object.entries(whole).map(([id, value]) =>
    predictionOf(isObject(value) ? { instance_id: id, ...value } : value, `entry ${JSON.stringify(id)}`),
  );
  return { shape: 'keyed', predictions };
}

const refusal = (file: string, use: 'read' | 'added to', why: string): E2eError =>
  new E2eError('invalid_input', `The predictions file ${file} cannot be ${use}: ${why}.`, { file });

function readContents(file: string, use: 'read' | 'added to'): Contents {
  if (!exists(file) && use === 'read') throw refusal(file, use, 'there is no such file');
  try {
    return contentsOf(exists(file) ? readUserText(file, MAX_MB) : '');
  } catch (error) {
    throw refusal(file, use, messageOf(error));
  }
}

/** In the file's order. An instance may come more than once, and the harness then takes the last. */
export const readPredictions = (file: string): Prediction[] => readContents(file, 'read').predictions;

function textOf(file: string, { shape, predictions }: Contents): string {
  if (file.endsWith('.jsonl') || (shape === 'lines' && !file.endsWith('.json')))
    return predictions.map((prediction) => `${JSON.stringify(prediction)}\n`).join('');
  const byId = new Map(predictions.map((prediction) => [prediction.instance_id, prediction]));
  // An object has room for one prediction an instance, and none may be lost.
  return pretty(shape === 'keyed' && byId.size === predictions.length ? Object.fromEntries(byId) : predictions);
}

/** Refuses a file that could not take this model's predictions for these instances. */
export function requirePredictionsFile(file: string, ids: string[], label: string): void {
  const { shape, predictions } = readContents(file, 'added to');
  if (!/\.jsonl?$/.test(file))
    warn(`Rename ${file} before you submit it: SWE-bench's harness loads only a name that ends in .jsonl or .json.`);
  const taken = predictions.find((kept) => ids.includes(kept.instance_id) && kept.model_name_or_path !== label);
  if (taken && shape === 'keyed' && !file.endsWith('.jsonl')) {
    const owner = JSON.stringify(taken.model_name_or_path ?? null);
    throw refusal(file, 'added to', `it is keyed by id, and has ${taken.instance_id} from the model ${owner}`);
  }
  try {
    accessSync(nearestExisting(dirname(file)), constants.W_OK);
  } catch (error) {
    throw refusal(file, 'added to', messageOf(error));
  }
}

/** They take the place of all that the file held. */
export function writePredictions(file: string, predictions: Prediction[]): void {
  mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, textOf(file, { shape: 'lines', predictions }));
}

/** It takes the place of an earlier one for the same instance and model. */
export async function savePrediction(file: string, prediction: Prediction): Promise<void> {
  mkdirSync(dirname(file), { recursive: true });
  await withLockFolder(file, 10_000, () => {
    const { shape, predictions } = readContents(file, 'added to');
    const others = predictions.filter(
      (kept) =>
        kept.instance_id !== prediction.instance_id || kept.model_name_or_path !== prediction.model_name_or_path,
    );
    replaceFile(file, textOf(file, { shape, predictions: [...others, prediction] }));
  });
}
