// What a session had of its user's own Claude Code configuration.
import * as z from 'zod';

const names = z.array(z.string());

/** Names, never contents. Hooks are named by their events. */
const inheritedSchema = z.object({
  instructions: names,
  skills: names,
  agents: names,
  commands: names,
  hooks: names,
  plugins: names,
  mcp_servers: names,
  permission_mode: z.string().nullable(),
  settings: names,
  env: names,
});
export type Inherited = z.infer<typeof inheritedSchema>;

/** Null for a session that was isolated. Earlier releases did not record it. */
export const inheritanceSchema = inheritedSchema.nullable().optional();
