import * as z from 'zod';

/** One call of a tool. */
export const actionSchema = z.object({
  tool: z.string().nullable(),
  target: z.string().describe('Its command, file or skill, if it has one.'),
});
export type Action = z.infer<typeof actionSchema>;
