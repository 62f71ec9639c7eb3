// A plan as `campaign run --dry-run` prints it.
import * as z from 'zod';
import { outlineSchema } from './campaign.js';

const share = z.number().nullable();

const smallestSchema = z.object({
  smallest_drop: share.describe('Of the pass rate, from 0 to 1, that is found with 80% power. Null if none is.'),
  smallest_gain: share,
  exact: z.boolean().describe('False for a simulation or a normal approximation.'),
  can_differ: z.boolean().describe('False if not even all passes against none would be significant.'),
  repeats_needed: share.describe('If it cannot differ: the fewest repeats with which it could.'),
  instances_needed: share.describe('The same for a dataset, which more repeats would not help.'),
});
export type Smallest = z.infer<typeof smallestSchema>;

const powerSchema = smallestSchema
  .extend({
    baseline: z.string(),
    candidate: z.string(),
    level: z.number().describe("What Holm's correction asks of the least p-value."),
    tests: z
      .array(
        smallestSchema.extend({
          test: z.string().describe('Or a dataset.'),
          baseline_rate: z.number(),
          earlier_trials: z.number().describe('Those that baseline_rate rests on. With 0 it is assumed.'),
        }),
      )
      .describe('For a change in that test alone.'),
  })
  .describe('Its own figures are for the same change in every test that both arms have.');
export type Power = z.infer<typeof powerSchema>;

const estimateSchema = z.object({
  total_cost_usd: z.number().nullable().describe('Of sessions and workers, with retries. Null if none is known.'),
  seconds: z.number().describe("At the plan's concurrency, without builds, validations and replays."),
  earlier_trials: z.number().describe('Those that it rests on.'),
  trials_left_out: z.number().describe('Planned ones with no earlier trial like them. They are in neither figure.'),
  cost_complete: z.boolean().describe('False if total_cost_usd is a lower bound.'),
  exceeds_budget: z.boolean(),
});
export type Estimate = z.infer<typeof estimateSchema>;

const forecastSchema = z.object({
  power: z.array(powerSchema).describe('What each later arm could show against the first.'),
  estimate: estimateSchema.nullable().describe('Null if the store has no earlier trial of these tests.'),
  warnings: z.array(z.string()).describe('Those of the notes that say why the plan may not be worth running.'),
  notes: z.array(z.string()),
});
export type Forecast = z.infer<typeof forecastSchema>;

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
    ...forecastSchema.shape,
  });
export type Description = z.infer<typeof descriptionSchema>;
