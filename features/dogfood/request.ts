// Everything that `dogfood prepare` refuses, before anything is made.
import { join, relative } from 'node:path';
import { checkWorkers, workerConfiguration } from '../../adapters/concorde/workers.js';
import { git } from '../../adapters/git/git.js';
import type { Environment } from '../../domain/common/secrets.js';
import { unfinishedFields } from '../../domain/dogfood/scenario.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { exists, isInside } from '../../system/files/paths.js';
import { testDirectory } from '../prepare/request.js';
import { isReplaceable } from '../prepare/stopped.js';
import { PROJECT, scenarioExists } from './directory.js';
import { faultyFiles } from './fault.js';
import { invalidScenario, loadScenario, scenarioFile } from './scenarios.js';

export interface ScenarioOptions {
  name?: string;
  workerModel?: string;
}

export async function scenarioRequest(
  source: { checkout: string; folder: string; name: string },
  options: ScenarioOptions,
  caller: Environment,
): Promise<RequestOf<'dogfood prepare'>> {
  const { checkout, folder, name } = source;
  const scenario = await loadScenario(folder, name);
  const file = scenarioFile(folder, name);
  const unfinished = unfinishedFields(scenario);
  if (unfinished.length > 0) throw invalidScenario(file, `${unfinished.join(', ')}: still to be filled in`);
  const directory = testDirectory(options.name ?? name, checkout, caller);
  return {
    command: 'dogfood prepare',
    directory,
    project: join(directory, PROJECT),
    scenario,
    checkout,
    commit: await git(['rev-parse', '--verify', 'HEAD'], checkout, caller),
    scenarioPath: isInside(file, checkout) ? relative(checkout, file) : null,
    workers: workerConfiguration(checkout, options.workerModel),
  };
}

export async function admitScenario(request: RequestOf<'dogfood prepare'>, caller: Environment): Promise<void> {
  const { checkout, workers, directory, scenario, commit } = request;
  await checkWorkers({ root: checkout }, workers, caller);
  if (exists(directory) && !isReplaceable(directory)) throw scenarioExists(directory);
  await faultyFiles(scenario.fault.edits, commit, checkout, caller);
}
