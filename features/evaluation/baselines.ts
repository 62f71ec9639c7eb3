// All that a session must leave as it is, taken before any session.
import { join } from 'node:path';
import {
  FRAMEWORK,
  INSTALLED_FOLDERS,
  isOwnFolder,
  LOCAL_SETTINGS,
  NOT_CONCORDE,
  parseReceipt,
  RECEIPT,
  shareOf,
} from '../../adapters/concorde/installation.js';
import { enabledModels } from '../../adapters/concorde/workers.js';
import { git, tryGit } from '../../adapters/git/git.js';
import { commitsBeside } from '../../adapters/git/listings.js';
import type { Answer } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Baselines, DogfoodRecord } from '../../domain/dogfood/evaluation.js';
import type { PreparedScenario } from '../../domain/results/dogfood.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readText } from '../../system/files/json.js';
import { isFile } from '../../system/files/paths.js';
import { commandFailed } from '../../system/processes/failure.js';
import { CLONE } from '../dogfood/directory.js';
import { seal, sealName } from '../dogfood/seal.js';
import { ignoreWarnings } from '../prepare/adoption.js';
import { noteStopped } from '../prepare/stopped.js';
import { excludesOf } from './ignored.js';
import { digestOf, entryOf, frameworkDigest, snapshotOf } from './snapshot.js';
import { plainPath } from './workaround.js';

const byPath = <T>(paths: string[], of: (path: string) => T): Record<string, T> =>
  Object.fromEntries(paths.map((path) => [path, of(path)]));

export async function takeBaselines(execution: Execution, caller: Environment): Promise<Answer> {
  try {
    return await sealScenario(execution, caller);
  } catch (error) {
    noteStopped(execution.request('dogfood prepare').directory);
    throw error;
  }
}

async function sealScenario(execution: Execution, caller: Environment): Promise<Answer> {
  const { directory, project, scenario, workers } = execution.request('dogfood prepare');
  const clone = join(directory, CLONE);
  const at = (path: string): string => join(project, path);
  const receipt = parseReceipt(readText(at(RECEIPT)));
  if (receipt === null) {
    const detail = `${at(RECEIPT)} is no JSON object whose \`files\` is a list of strings. Has Concorde's receipt changed?`;
    throw new E2eError('receipt_unreadable', detail);
  }
  const files = receipt.files.filter((path) => isFile(at(path))).sort();
  const unchanged: Record<string, string> = {};
  for (const [index, path] of scenario.expect.unchanged.entries()) {
    const ran = await tryGit(['rev-parse', '-q', '--verify', `HEAD:${plainPath(path)}`], project, caller);
    const missing = `the scenario's expect.unchanged.${index} is "${path}", which the project's commit does not have.`;
    if (ran.status === 1) throw commandFailed(ran, missing, { scenario_field: `expect.unchanged.${index}` });
    if (ran.status !== 0) throw commandFailed(ran);
    unchanged[path] = ran.stdout;
  }

  const record: DogfoodRecord = {
    scenario: scenario.name,
    worker_models: enabledModels(workers),
    concorde: clone,
    fault_commit: await git(['rev-parse', 'HEAD'], clone, caller),
    project,
    project_head: await git(['rev-parse', 'HEAD'], project, caller),
    framework: frameworkDigest(at(FRAMEWORK)),
    receipt: digestOf(at(RECEIPT)) as string,
    installed: byPath(
      files.filter((path) => !isOwnFolder(path)),
      (path) => digestOf(at(path)) as string,
    ),
    unchanged,
  };
  // The defaults hold the project's own data.
  const owned = [RECEIPT, ...files.filter((path) => !(isOwnFolder(path) && receipt.defaults.includes(path)))];
  const baselines: Baselines = {
    version: 1,
    seal: sealName(directory),
    clone: snapshotOf(clone, NOT_CONCORDE),
    folders: byPath(INSTALLED_FOLDERS, (folder) => snapshotOf(at(folder))),
    installed: byPath(owned, (path) => entryOf(at(path)) as string),
    shares: byPath([...receipt.amended, LOCAL_SETTINGS], (path) => shareOf(path, readText(at(path)))),
    excludes: await excludesOf(project, caller),
    strays: await commitsBeside(record.fault_commit, clone, caller),
  };
  const warnings = await ignoreWarnings(project, caller);
  execution.saveNotes(warnings);
  seal(execution.home, directory, scenario, record, baselines);
  return { value: { directory, ...record, warnings } satisfies PreparedScenario, outcome: 'prepared' };
}
