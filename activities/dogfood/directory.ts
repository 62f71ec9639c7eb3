// A scenario directory: its parts, and its making.
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { E2eError } from '../../domain/errors.js';
import type { Execution } from '../executions/execution.js';
import { isTaken } from '../files/paths.js';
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
  if (!claimDirectory(execution, directory, !isTaken(directory), project)) throw scenarioExists(directory);
  mkdirSync(join(directory, CLONE), { recursive: true });
}

/** Should this command fail, no older verdict looks current. */
export function retireEvaluation(execution: Execution): void {
  const { directory } = execution.request('dogfood run', 'dogfood evaluate');
  const file = join(directory, EVALUATION);
  // With jobs, this is a new workflow after a lost database, and the file may be this execution's own.
  if (isTaken(file) && !isTaken(execution.file('jobs'))) renameSync(file, join(directory, 'evaluation.previous.json'));
}
