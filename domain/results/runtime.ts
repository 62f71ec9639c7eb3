// The results of `runtime` and `worker`.
import * as z from 'zod';

const processSchema = z.object({ pid: z.number() }).nullable();

export const runtimeResult = z.object({
  server: z
    .object({
      pid: z.number().nullable().describe('Null for an outside service.'),
      address: z.string(),
      ui: z.string().nullable(),
    })
    .nullable(),
  worker: processSchema,
  supervisor: processSchema,
});
export type RuntimeStatus = z.infer<typeof runtimeResult>;

export const workerResult = z.object({ name: z.string(), store: z.string(), state: z.literal('stopped') });
