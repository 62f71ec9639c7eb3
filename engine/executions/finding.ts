// Finds executions by their names and flags alone, which stays quick among thousands.

import { existsSync } from 'node:fs';
import { EXECUTION_ID } from '../../domain/executions/execution.js';
import { namesIn } from '../../system/files/paths.js';
import { Execution, hasBegun } from './execution.js';
import { executionsFolder } from './home.js';

/** The second in which it began. */
const timeOf = (id: string): string => id.slice(-22, -7);

/** At least the newest `count`. Those of one second cannot be told apart by name, so all of them are given. */
export function newestIds(home: string, count: number): string[] {
  const open = Execution.openIds(home);
  const ids: string[] = [];
  for (const id of namesIn(executionsFolder(home)).sort((a, b) => (timeOf(a) < timeOf(b) ? 1 : -1))) {
    if (ids.length >= count && timeOf(id) !== timeOf(ids.at(-1) ?? '')) break;
    if (open.includes(id) || hasBegun(home, id)) ids.push(id);
  }
  return ids;
}

/** Those whose result has reached no caller yet. */
export function unprintedIds(home: string): string[] {
  const [open, folder] = [Execution.openIds(home), executionsFolder(home)];
  return namesIn(folder).filter(
    (id) => !existsSync(`${folder}/${id}/printed`) && (open.includes(id) || hasBegun(home, id)),
  );
}

/** Whether there is, or was, such an execution, be its record ever so damaged. */
export const isKnown = (home: string, id: string): boolean =>
  EXECUTION_ID.test(id) && (Execution.openIds(home).includes(id) || hasBegun(home, id));
