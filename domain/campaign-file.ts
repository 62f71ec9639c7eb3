// A campaign as people write it.
import * as z from 'zod';
import { MOST_TRIALS } from './campaign.js';
import {
  GRADE_SECONDS,
  MOST_DOLLARS,
  MOST_ROUNDS,
  MOST_SECONDS,
  MOST_SESSIONS,
  MOST_TOKENS,
  OWNERS_DEFAULTS,
} from './limits.js';
import { MODEL_NAME, REVISION, WORKFLOW_NAME } from './names.js';

const NO_NUL = 'must not hold a NUL character';
const text = z.string().regex(/^[^\0]*[^\0\s][^\0]*$/, {
  error: ({ input }) => (String(input).includes('\0') ? NO_NUL : 'must not be empty'),
});
const name = text.max(200).describe('As reports show it.');
const seconds = z.number().positive().max(MOST_SECONDS);
const dollars = z.number().positive().max(MOST_DOLLARS);
const tokens = z.int().positive().max(MOST_TOKENS);
const model = z.string().regex(MODEL_NAME, "must be a model's id or alias");
const rev = z.string().regex(REVISION, 'must be a tag, a branch or a commit');
const repository = text.describe('owner/name on GitHub, or the path of a repository, beginning with "." or "/".');
const via = z.enum(['claude', 'driver']).default('claude');
const named = { name: name.optional() };

const testSchema = z.discriminatedUnion(
  'type',
  [
    z.strictObject({
      type: z.literal('dogfood'),
      ...named,
      scenario: text,
      scenarios: text.optional().describe("The folder of the scenario files, if not the checkout's."),
    }),
    z.strictObject({
      type: z.literal('workflow'),
      ...named,
      repository,
      rev,
      workflow: z.string().regex(WORKFLOW_NAME, "must be a workflow's name").default('brownfield'),
      via,
    }),
    z.strictObject({
      type: z.literal('owners'),
      ...named,
      repository,
      rev,
      sessions: z.int().min(2).max(MOST_SESSIONS).default(OWNERS_DEFAULTS.sessions),
      wake: z.number().min(0).max(MOST_SECONDS).default(OWNERS_DEFAULTS.wake),
      grace: z.number().min(0).max(MOST_SECONDS).default(OWNERS_DEFAULTS.grace),
    }),
    z.strictObject({
      type: z.literal('case'),
      ...named,
      instance: text.describe('A file of SWE-bench instances.'),
      id: text.optional(),
      python: text,
      pythonpath: z.array(text).default([]),
      setup: text.optional(),
      grade_timeout: seconds.default(GRADE_SECONDS),
      via,
    }),
    z.strictObject({
      type: z.literal('session'),
      ...named,
      repository: repository.optional().describe('Without one, the session starts in an empty repository.'),
      rev: rev.default('HEAD'),
      prompt: text,
      judge: z
        .array(z.string().regex(/^[^\0]*$/, NO_NUL), {
          error: ({ input }) => (input === undefined ? undefined : 'must be a list, as in [npm, test]'),
        })
        .min(1)
        .describe('A program and its arguments, run in the project. Status 0 passes.'),
      judge_timeout: seconds.default(GRADE_SECONDS),
    }),
  ],
  'must have the type dogfood, workflow, owners, case or session',
);
export type WrittenTest = z.infer<typeof testSchema>;

const armSchema = z.strictObject({
  ...named,
  concorde: z
    .union([rev, z.literal(false)], 'must be a revision as text (quote one that looks like a number), or false')
    .default('HEAD')
    .describe('A revision of the checkout, or false for none.'),
  model: model.optional(),
  worker_model: text.optional(),
});

export const campaignFileSchema = z
  .strictObject({
    $schema: z.string().optional(),
    ...named,
    tests: z.array(testSchema).min(1).max(MOST_TRIALS),
    arms: z
      .array(armSchema)
      .min(1)
      .max(20)
      .default([{ concorde: 'HEAD' }])
      .describe('The first is the baseline.'),
    repeats: z.int().min(1).default(1),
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
    limits: z
      .strictObject({
        rounds: z.int().min(1).max(MOST_ROUNDS),
        timeout: seconds,
        idle_timeout: seconds,
        linger: seconds,
        wait_limit: seconds,
        retries: z.int().min(0).max(MOST_ROUNDS),
        max_cost: dollars,
        max_total_cost: dollars,
        max_unpriced_tokens: tokens,
      })
      .partial()
      .default({})
      .describe('Those of each trial.'),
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
    return testSchema.options.flatMap((option) =>
      [undefined, option.shape.type.value].includes(type as never) ? Object.keys(option.shape) : [],
    );
  if (first === 'arms') return Object.keys(armSchema.shape);
  return Object.keys(first === 'budget' || first === 'limits' ? shape[first].unwrap().shape : shape);
}
