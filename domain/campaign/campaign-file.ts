// A campaign as people write it.

import * as z from 'zod';
import { MODEL_NAME } from '../common/names.js';
import { name, rev, text } from '../kinds/fields.js';
import { writtenTestSchema } from '../kinds/index.js';
import { dollars, seconds, tokens, writtenLimitsSchema } from '../session/limits.js';
import { MAX_TRIALS } from './campaign.js';

const model = z.string().regex(MODEL_NAME, "must be a model's id or alias");
const named = { name: name.optional() };

const armSchema = z.strictObject({
  ...named,
  concorde: z
    .union([rev, z.literal(false)], 'must be a revision as text (quote one that looks like a number), or false')
    .default('HEAD')
    .describe('A revision of the checkout, working-tree for its files as they are now, or false for none.'),
  model: model.optional(),
  worker_model: text.optional(),
});

export const campaignFileSchema = z
  .strictObject({
    $schema: z.string().optional(),
    ...named,
    tests: z.array(writtenTestSchema).min(1).max(MAX_TRIALS),
    arms: z
      .array(armSchema)
      .min(1)
      .max(20)
      .default([{ concorde: 'HEAD' }])
      .describe('The first is the baseline.'),
    repeats: z.int().min(1).default(1),
    stop_early: z
      .boolean()
      .default(false)
      .describe('Stop once the comparison is settled, or is not expected to be. `repeats` is then the most.'),
    concurrency: z.int().min(1).max(500).default(1),
    budget: z
      .strictObject(
        {
          dollars: dollars.optional(),
          seconds: seconds.optional(),
          tokens: tokens.optional().describe('Those that workers use at a price of $0.'),
        },
        { error: ({ code }) => (code === 'invalid_type' ? 'must be as in { dollars: 20, seconds: 3600 }' : undefined) },
      )
      .default({}),
    retries: z.int().min(0).max(10).default(2).describe('How often an unjudged trial is tried again.'),
    pause_after: z
      .int()
      .min(1)
      .default(5)
      .describe('After this many unjudged attempts in a row for one cause, the campaign pauses.'),
    limits: writtenLimitsSchema.default({}).describe('Those of each trial.'),
    user_config: z
      .boolean()
      .default(false)
      .describe('Whether your own CLAUDE.md, skills, hooks and permission mode reach the trials.'),
  })
  .meta({ title: 'A campaign' });
export type CampaignFile = z.infer<typeof campaignFileSchema>;

export const campaignJsonSchema = (): unknown => z.toJSONSchema(campaignFileSchema, { io: 'input', target: 'draft-7' });

/** The keys that may stand in the object at a path. */
export function keysAt([first]: PropertyKey[], type: unknown): string[] {
  const { shape } = campaignFileSchema;
  if (first === 'tests')
    return writtenTestSchema.options.flatMap((option) =>
      [undefined, option.shape.type.value].includes(type as never) ? Object.keys(option.shape) : [],
    );
  if (first === 'arms') return Object.keys(armSchema.shape);
  return Object.keys(first === 'budget' || first === 'limits' ? shape[first].unwrap().shape : shape);
}
