// What the command leaves in its execution's folder. Each prediction has a file, so that no step reads them all.
import * as z from 'zod';
import { gradingSchema } from '../../domain/case/instance.js';
import { type Listed, listedSchema } from '../../domain/predictions/predictions.js';
import type { Execution } from '../../engine/executions/execution.js';
import { requireRecord } from '../../system/files/json.js';

export const LIST_FILE = 'predictions.json';

export const predictionFile = (number: number): string => `prediction-${number}.json`;

const runnableSchema = z.object({ grading: gradingSchema, patch: z.string() });
export type Runnable = z.infer<typeof runnableSchema>;

export const listOf = (execution: Execution): Listed[] =>
  requireRecord(execution.file(LIST_FILE), z.array(listedSchema));

export const runnableOf = (execution: Execution, number: number): Runnable =>
  requireRecord(execution.file(predictionFile(number)), runnableSchema);
