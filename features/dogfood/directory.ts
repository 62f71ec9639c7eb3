// A scenario directory: its parts, and its making.
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { E2eError } from '../../domain/common/errors.js';
import type { Execution } from '../../engine/executions/execution.js';
import { exists } from '../../system/files/paths.js';
import { claimDirectory } from '../prepare/directory.js';
import { removeIfReplaceable } from '../prepare/stopped.js';

export const CLONE = 'concorde';
export const PROJECT = 'project';
export const RECORD = 'dogfood.json';
export const BASELINES = 'baselines.json';
export const EVALUATION = 'evaluation.json';

export const scenarioExists = (directory: string): E2eError =>
  new E2eError('scenario_exists', `${directory} exists already. Remove it, or choose another --name.`);

export function createScenarioDirectory(execution: Execution): void {
  const { directory, project } = execution.request('dogfood prepare');
  removeIfReplaceable(directory);
  if (!claimDirectory(execution, directory, !exists(directory), project)) throw scenarioExists(directory);
  mkdirSync(join(directory, CLONE), { recursive: true });
}

/** Should this command fail, no older verdict looks current. */
export function retireEvaluation(execution: Execution): void {
  const { directory } = execution.request('dogfood run', 'dogfood evaluate');
  const file = join(directory, EVALUATION);
  // With jobs, this is a new workflow after a lost database, and the file may be this execution's own.
  if (exists(file) && !exists(execution.file('jobs'))) renameSync(file, join(directory, 'evaluation.previous.json'));
}
