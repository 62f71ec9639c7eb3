// What a trial ran with, beside what its campaign's file says.
import * as z from 'zod';

export const setupSchema = z.object({
  /** Those of its sessions, then of its workers. */
  models: z.array(z.string()),
  workerModels: z.array(z.string()),
  /** By program, for those that it ran. */
  versions: z.record(z.string(), z.string()),
});
export type Setup = z.infer<typeof setupSchema>;
