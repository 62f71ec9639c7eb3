// What a command prints: its value, or its error.
import * as z from 'zod';

export const errorBodySchema = z.looseObject({ code: z.string(), detail: z.string() });

export const answerSchema = z.union([
  z.object({ error: errorBodySchema }),
  z.object({ value: z.record(z.string(), z.unknown()), outcome: z.string() }),
]);

export type Answer = z.infer<typeof answerSchema>;

/** One word for lists and searches: the error's code, the workflow's status, or how the session ended. */
export const labelOf = (answer: Answer): string => ('error' in answer ? answer.error.code : answer.outcome);
