import { join } from 'node:path';
import { isObject, parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { homeOf, isReadable, textAt } from '../../system/files/paths.js';

const PRIVATE = /^(access|refresh|accountId|email|authorization|cookie)$|(key|token|secret)$/i;

function privateIn(value: unknown, isPrivate = false): unknown[] {
  if (!isObject(value)) return isPrivate ? [value] : [];
  return Object.entries(value).flatMap(([name, item]) => privateIn(item, isPrivate || PRIVATE.test(name)));
}

/** The keys, tokens and ids in the files that Concorde copies for each pi worker. */
export function piAccountValues(caller: Environment): unknown[] {
  const folder = caller.PI_CODING_AGENT_DIR || join(homeOf(caller), '.pi/agent');
  const files = ['auth.json', 'models.json'].map((name) => join(folder, name)).filter(isReadable);
  return files.flatMap((file) => privateIn(parseObject(textAt(file) ?? '')));
}
