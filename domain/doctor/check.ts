// One line of what `doctor` finds.
import * as z from 'zod';

export const checkSchema = z.object({
  check: z.string(),
  passed: z.boolean(),
  detail: z.string(),
  remedy: z.string().optional(),
  warnings: z.array(z.string()).optional().describe('What it could not settle.'),
});
export type Check = z.infer<typeof checkSchema>;
