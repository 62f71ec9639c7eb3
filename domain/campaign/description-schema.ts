// A plan as `campaign run --dry-run` prints it.
import * as z from 'zod';
import { outlineSchema } from './campaign.js';

export const descriptionSchema = outlineSchema
  .pick({
    name: true,
    tests: true,
    arms: true,
    repeats: true,
    concurrency: true,
    budget: true,
    retries: true,
    limits: true,
  })
  .extend({
    trials: z.number(),
    first_trials: z.array(z.object({ test: z.string(), arm: z.string(), repeat: z.number() })),
    left_out: outlineSchema.shape.leftOut.describe('The rows that cannot be used. Validation may leave out more.'),
    notes: z.array(z.string()),
  });
export type Description = z.infer<typeof descriptionSchema>;
