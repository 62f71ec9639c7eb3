// The results of `session` and `owners`.
import * as z from 'zod';
import { actionSchema } from '../claude/action.js';
import { caseRecordSchema } from '../owners/record-schema.js';
import { roundRecordSchema, sessionRecordSchema } from '../session/record-schema.js';

export const sessionResult = sessionRecordSchema
  .extend({ rounds: z.array(roundRecordSchema.partial({ cost_usd: true, tokens: true })) })
  .partial({ outcome: true, tokens: true, cost_complete: true, workers_cost_usd: true });

/** It shows any record that lists its rounds' logs, such as those of the Python script. */
export const sessionShowResult = sessionRecordSchema.partial().extend({
  rounds: z.array(
    roundRecordSchema.partial().extend({
      log: z.string(),
      log_missing: z.literal(true).optional(),
      session_id: z.string().nullable(),
      texts: z.array(z.string()),
      actions: z.array(actionSchema),
    }),
  ),
});

export const ownersResult = caseRecordSchema.partial({ outcome: true, cost_usd: true });
