// Picks one instance from a dataset's file, or a selection of them.

import { createHash } from 'node:crypto';
import { type Instance, instanceOf } from '../../domain/case/instance.js';
import { type Candidate, type Selection, selectIds } from '../../domain/case/selection.js';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { type JsonObject, textOrNull } from '../../domain/common/json.js';
import { firstOf } from '../../domain/common/text.js';
import { rowsOf } from './rows.js';

const NAMED_IDS = 5;

const refusing =
  (file: string) =>
  (error: unknown): never => {
    const detail = `The instance file ${file} cannot be used: ${messageOf(error).replace(/\.$/, '')}.`;
    throw new E2eError('invalid_case', detail, { file });
  };

async function pickRow(file: string, id: string | undefined): Promise<JsonObject> {
  let first: JsonObject | undefined;
  const ids: string[] = [];
  for await (const row of rowsOf(file, (one, index) => (id === undefined ? index === 0 : one.instance_id === id))) {
    if (id !== undefined && row.instance_id === id) return row;
    first ??= row;
    ids.push(typeof row.instance_id === 'string' ? JSON.stringify(row.instance_id) : 'one without an instance_id');
    if (id === undefined && ids.length > NAMED_IDS) break;
  }
  if (id !== undefined || !first) throw new Error(`it has no instance "${id}", only ${firstOf(ids, NAMED_IDS)}`);
  if (ids.length > 1) throw new Error(`it holds several instances, such as ${ids.join(', ')}. Choose one with --id`);
  return first;
}

export async function readInstance(file: string, id: string | undefined): Promise<Instance> {
  return instanceOf(await pickRow(file, id).catch(refusing(file)), file);
}

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** The file is read twice, so that only the chosen rows are held. */
async function pickRows(file: string, selection: Selection): Promise<{ total: number; rows: [string, JsonObject][] }> {
  const candidates: Candidate[] = [];
  for await (const row of rowsOf(file, () => false)) {
    const id = textOrNull(row.instance_id);
    if (!id?.trim()) throw new Error(`its entry ${candidates.length + 1} has no \`instance_id\``);
    candidates.push({ id, repository: textOrNull(row.repo) ?? '' });
  }
  const chosen = new Set(selectIds(candidates, selection, sha256));
  const isChosen = (row: JsonObject): boolean => chosen.has(row.instance_id as string);
  const rows = new Map<string, JsonObject>();
  for await (const row of rowsOf(file, isChosen)) {
    const id = row.instance_id as string;
    if (rows.has(id)) throw new Error(`it has the instance "${id}" twice`);
    if (isChosen(row)) rows.set(id, row);
  }
  return { total: candidates.length, rows: [...rows].sort(([a], [b]) => (a < b ? -1 : 1)) };
}

export interface Dataset {
  /** How many rows the file has. */
  total: number;
  /** Sorted by id. */
  instances: (Instance & { id: string })[];
  /** The chosen rows that are no instance. */
  unusable: { id: string; error: E2eError }[];
}

export async function readDataset(file: string, selection: Selection): Promise<Dataset> {
  const { total, rows } = await pickRows(file, selection).catch(refusing(file));
  const dataset: Dataset = { total, instances: [], unusable: [] };
  for (const [id, row] of rows) {
    try {
      dataset.instances.push({ ...instanceOf(row, file), id });
    } catch (error) {
      if (!(error instanceof E2eError)) throw error;
      dataset.unusable.push({ id, error });
    }
  }
  return dataset;
}
