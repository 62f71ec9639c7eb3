// The runs that were under way when a replay's recorded answers ran out. They say nothing of Concorde.
import { join } from 'node:path';
import * as z from 'zod';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord } from '../../system/files/json.js';

export const cutFile = (confinement: string): string => join(confinement, 'cut.json');

export const cutRuns = ({ record: { confinement } }: Execution): string[] =>
  (confinement !== undefined && readRecord(cutFile(confinement), z.array(z.string()))) || [];
