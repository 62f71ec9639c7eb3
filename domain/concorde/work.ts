// What Concorde did during a command: the workers that it launched, and the runs that did not end ok.
import * as z from 'zod';
import { linkSchema } from './error-chain.js';
import { unpricedTokensOf, type Worker, workerSchema, workersCostOf } from './workers.js';

/** As results print it. */
export const failedRunSchema = z
  .object({
    run: z.string(),
    name: z.string().nullable(),
    modules: z.array(z.string()),
    status: z.string(),
    error: linkSchema,
    recovered: z.boolean().describe('A later run of the same name and Modules ended ok.'),
    evidence: z.string().describe('Its result, or its folder if it left none.'),
  })
  .meta({ id: 'failed_run' });
export type FailedRun = z.infer<typeof failedRunSchema>;

export interface Work {
  workers: Worker[];
  failedRuns: FailedRun[];
}

/** The fields that a result has for it. */
export const workRecordSchema = z.object({
  workers_cost_usd: z.number().nullable().describe('Null if no worker has told a cost.'),
  unpriced_tokens: z.number().describe('Those that workers used at a price of $0, whose cost is unknown.'),
  workers: z.array(workerSchema),
  failed_runs: z.array(failedRunSchema),
});

export const workRecord = ({ workers, failedRuns }: Work): z.infer<typeof workRecordSchema> => ({
  workers_cost_usd: workersCostOf(workers),
  unpriced_tokens: unpricedTokensOf(workers),
  workers,
  failed_runs: failedRuns,
});
