// What a session is told and granted.
import * as z from 'zod';

export const briefSchema = z.object({
  prompt: z.string(),
  /** Added to the system prompt. */
  note: z.string(),
  /** Granted on the command line, because an untrusted project's allow rules are ignored. */
  tools: z.array(z.string()),
  mcpServers: z.record(z.string(), z.unknown()).nullable(),
});

export type Brief = z.infer<typeof briefSchema>;
