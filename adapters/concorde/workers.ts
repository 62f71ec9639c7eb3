import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { isObject, type JsonObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { decodeText } from '../../system/files/text.js';
import { ask, type Concorde } from './ask.js';

export const WORKERS = '.concorde/workers.json';

export const workersFile = (root: string): string => join(root, WORKERS);

/** All but `runtime`, whose paths are the checkout's own. */
const PORTABLE_FIELDS = ['schema_version', 'enabled_models', 'default', 'operations', 'limits'];

/** The worker configuration for a test project: every worker on one model, or the checkout's own. */
export function workerConfiguration(checkout: string, model: string | undefined, checkoutName?: string): JsonObject {
  if (model) return { schema_version: 2, enabled_models: { [model]: {} }, default: { model } };
  const file = workersFile(checkout);
  try {
    const own: unknown = JSON.parse(decodeText(readFileSync(file)));
    if (!isObject(own)) throw new Error('it is no JSON object');
    return Object.fromEntries(PORTABLE_FIELDS.filter((field) => field in own).map((field) => [field, own[field]]));
  } catch (error) {
    const name = checkoutName ? `${WORKERS} of ${checkoutName}` : file;
    const detail = `${name} cannot be read (${messageOf(error).replace(`, open '${file}'`, '')}). Mend it, or pass --worker-model.`;
    throw new E2eError('worker_configuration_unreadable', detail);
  }
}

export const enabledModels = ({ enabled_models }: JsonObject): string[] =>
  isObject(enabled_models) ? Object.keys(enabled_models).sort() : [];

/** Those that the default or any other entry chooses. */
export function backendsNamed({ default: fallback, operations }: JsonObject): string[] {
  const named = (value: unknown): string[] =>
    !isObject(value) ? [] : typeof value.backend === 'string' ? [value.backend] : Object.values(value).flatMap(named);
  return [named(fallback)[0] ?? 'pi', ...named(operations)];
}

const MODELS = {
  script: 'check_models.py',
  about: "whether the model map has its workers' models",
  answer: z.object({ refusal: z.object({ code: z.string(), detail: z.string(), model_map: z.string() }).nullable() }),
};

/** Has Concorde check the configuration against the caller's model map, and passes its refusal on under its code. */
export async function checkWorkers(concorde: Concorde, configuration: JsonObject, env: Environment): Promise<void> {
  const refusal = (await ask(concorde, MODELS, configuration, env))?.refusal;
  if (refusal) throw E2eError.relay({ ...refusal, model_map: refusal.model_map || env.CONCORDE_MODEL_MAP });
}
