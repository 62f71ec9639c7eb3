// The fields that are added to a result as it is printed.
import * as z from 'zod';

export const NAMED = { execution: z.string().optional().describe('The id of the execution that made it.') };

const gateSchema = z.object({ passed: z.boolean(), failures: z.array(z.string()) });
export type Gate = z.infer<typeof gateSchema>;

export const gate = gateSchema.optional().describe('With one of the --fail flags.');
