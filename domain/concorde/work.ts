// What Concorde did during a command: the workers that it launched, and the runs that did not end ok.
import * as z from 'zod';
import type { JsonObject } from '../common/json.js';
import { linkSchema } from './error-chain.js';
import { unpricedTokensOf, type Worker, workersCostOf } from './workers.js';

/** As results print it. */
export const failedRunSchema = z.object({
  run: z.string(),
  name: z.string().nullable(),
  modules: z.array(z.string()),
  status: z.string(),
  error: linkSchema,
  /** A later run of the same name and Modules ended ok. */
  recovered: z.boolean(),
  /** Its result, or its folder if it left none. */
  evidence: z.string(),
});
export type FailedRun = z.infer<typeof failedRunSchema>;

export interface Work {
  workers: Worker[];
  failedRuns: FailedRun[];
}

/** The fields that a result has for it. */
export const workRecord = ({ workers, failedRuns }: Work): JsonObject => ({
  workers_cost_usd: workersCostOf(workers),
  unpriced_tokens: unpricedTokensOf(workers),
  workers,
  failed_runs: failedRuns,
});
