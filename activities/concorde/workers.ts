import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { E2eError, messageOf } from '../../domain/errors.js';
import { errorBodySchema } from '../../domain/execution.js';
import { isObject, type JsonObject, parseObject } from '../../domain/json.js';
import type { Environment } from '../../domain/secrets.js';
import { packageFile } from '../files/package.js';
import { runCommand } from '../processes/command.js';

export const WORKERS = '.concorde/workers.json';

export const workersFile = (root: string): string => join(root, WORKERS);

/** All but `runtime`, whose paths are the checkout's own. */
const PORTABLE_FIELDS = ['schema_version', 'enabled_models', 'default', 'operations', 'limits'];

/** The worker configuration for a test project: every worker on one model, or the checkout's own. */
export function workerConfiguration(checkout: string, model: string | undefined): JsonObject {
  if (model) return { schema_version: 2, enabled_models: { [model]: {} }, default: { model } };
  const file = workersFile(checkout);
  try {
    const own: unknown = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    if (!isObject(own)) throw new Error('it is no JSON object');
    return Object.fromEntries(PORTABLE_FIELDS.filter((field) => field in own).map((field) => [field, own[field]]));
  } catch (error) {
    const detail = `${file} cannot be read (${messageOf(error)}). Mend it, or pass --worker-model.`;
    throw new E2eError('worker_configuration_unreadable', detail);
  }
}

export const enabledModels = ({ enabled_models }: JsonObject): string[] =>
  isObject(enabled_models) ? Object.keys(enabled_models).sort() : [];

/** Has Concorde check the configuration against the caller's model map, and passes its refusal on under its code. */
export async function checkWorkers(checkout: string, configuration: JsonObject, env: Environment): Promise<void> {
  const shim = packageFile('activities/concorde/check_models.py');
  const printed = await runCommand(['python3', '-B', shim, checkout], {
    cwd: checkout,
    env,
    input: JSON.stringify(configuration),
  });
  const refusal = parseObject(printed.split('\n').at(-1) ?? '');
  if (refusal === null) return;
  throw E2eError.relay(errorBodySchema.parse({ ...refusal, model_map: refusal.model_map || env.CONCORDE_MODEL_MAP }));
}
