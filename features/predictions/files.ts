// What the command leaves in its execution's folder. Each prediction has a file, so that no step reads them all.
import * as z from 'zod';
import { gradingSchema } from '../../domain/case/instance.js';
import { E2eError } from '../../domain/common/errors.js';
import { type Listed, listedSchema } from '../../domain/predictions/predictions.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord } from '../../system/files/json.js';

export const LIST_FILE = 'predictions.json';

export const predictionFile = (number: number): string => `prediction-${number}.json`;

const runnableSchema = z.object({ grading: gradingSchema, patch: z.string() });
export type Runnable = z.infer<typeof runnableSchema>;

function required<T>(file: string, schema: z.ZodType<T>): T {
  const record = readRecord(file, schema);
  if (record === null) throw new E2eError('record_invalid', `${file} is gone.`, { file });
  return record;
}

export const listOf = (execution: Execution): Listed[] => required(execution.file(LIST_FILE), z.array(listedSchema));

export const runnableOf = (execution: Execution, number: number): Runnable =>
  required(execution.file(predictionFile(number)), runnableSchema);
