// A session can write to its scenario directory, so our home keeps the scenario and a copy of the baselines: the seal.
import { createHash } from 'node:crypto';
import { mkdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import {
  type Baselines,
  baselinesSchema,
  type DogfoodRecord,
  dogfoodRecordSchema,
} from '../../domain/dogfood/evaluation.js';
import { type Scenario, scenarioSchema } from '../../domain/dogfood/scenario.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { exists, realPath } from '../../system/files/paths.js';
import { BASELINES, CLONE, PROJECT, RECORD } from './directory.js';

const SEAL = 'seal.json';
const sealSchema = z.object({ version: z.literal(1), directory: z.string(), scenario: scenarioSchema });

export const sealFolder = (home: string, name: string): string => join(home, 'seals', name);

/** Nothing in the directory has a say in this name, and a later directory at the same path gets another. */
export function sealName(directory: string): string {
  const { ino, birthtimeNs, ctimeNs } = statSync(directory, { bigint: true });
  // Where the time of birth is not to be had, Node gives that of the last change.
  const born = birthtimeNs === ctimeNs ? 0n : birthtimeNs;
  return createHash('sha256').update(`${ino} ${born} ${directory}`).digest('hex').slice(0, 32);
}

/** dogfood.json comes last, since it marks the directory as prepared. */
export function seal(
  home: string,
  directory: string,
  scenario: Scenario,
  record: DogfoodRecord,
  baselines: Baselines,
): void {
  const folder = sealFolder(home, baselines.seal);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeRecord(join(folder, SEAL), { version: 1, directory, scenario });
  for (const place of [folder, directory]) {
    writeRecord(join(place, BASELINES), baselines);
    writeRecord(join(place, RECORD), record);
  }
}

/** A copied or moved directory has only its own word for which seal is its. */
function findSeal(home: string, directory: string): string | null {
  const own = sealFolder(home, sealName(directory));
  if (exists(join(own, RECORD))) return own;
  const named = readRecord(join(directory, BASELINES), baselinesSchema)?.seal;
  return named && exists(join(sealFolder(home, named), RECORD)) ? sealFolder(home, named) : null;
}

export interface Prepared {
  directory: string;
  /** The folder whose dogfood.json and baselines.json count: the seal, or without one the directory itself. */
  trusted: string;
  record: DogfoodRecord;
  /** As it was when the directory was prepared. Null without a seal. */
  scenario: Scenario | null;
  clone: string;
  project: string;
}

export function openPrepared(home: string, path: string): Prepared {
  const directory = realPath(path);
  try {
    if (readRecord(join(directory, RECORD)) === null) throw new Error(`${join(directory, RECORD)} does not exist.`);
    const sealed = findSeal(home, directory);
    const trusted = sealed ?? directory;
    const record = readRecord(join(trusted, RECORD), dogfoodRecordSchema) as DogfoodRecord;
    const scenario = sealed === null ? null : (readRecord(join(sealed, SEAL), sealSchema)?.scenario ?? null);
    // The recorded paths are absolute, and a copy must not be judged by its original.
    const isUsual = basename(record.project) === PROJECT && record.concorde === join(dirname(record.project), CLONE);
    const [clone, project] = isUsual
      ? [join(directory, CLONE), join(directory, PROJECT)]
      : [record.concorde, record.project];
    return { directory, trusted, record, scenario, clone, project };
  } catch (error) {
    throw new E2eError('not_prepared', `${messageOf(error)} Give the \`directory\` that \`dogfood prepare\` printed.`);
  }
}

export function requireRepositories({ clone, project }: Prepared): void {
  const gone = [clone, project].find((repository) => !exists(join(repository, '.git')));
  if (gone)
    throw new E2eError(
      'not_prepared',
      `The repository ${gone} is gone, so nothing can be judged. Prepare the scenario anew.`,
    );
}
