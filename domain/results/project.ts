// The results of the commands that make a test project, or check what one needs.
import * as z from 'zod';
import { checkSchema } from '../doctor/check.js';
import { NAMED } from './shared.js';

export const reposResult = z.object({ repositories: z.array(z.string()) });

export const cloneSchema = z.object({
  project: z.string(),
  repository: z.string(),
  revision: z.string(),
  commit: z.string().describe('The one that was fetched.'),
  ...NAMED,
});
export type Clone = z.infer<typeof cloneSchema>;

export const ignoreWarnings = z.array(z.string()).describe('Of ignore rules that hide files of the installation.');

const preparedSchema = cloneSchema.extend({
  task: z.string(),
  worktree: z.string().describe("The task's."),
  worker_models: z.array(z.string()),
  concorde_commit: z.string().nullable(),
  concorde_dirty: z.boolean().nullable().describe('Whether the checkout had uncommitted changes.'),
  warnings: ignoreWarnings,
});
export type PreparedProject = z.infer<typeof preparedSchema>;

export const prepareResult = preparedSchema.partial({ warnings: true });

export const trustResult = z.object({
  config: z.string().describe("Claude Code's configuration file."),
  trusted: z.array(z.string()).describe('The repositories that this command marked.'),
  already: z.array(z.string()).describe('Those that were trusted before.'),
  ...NAMED,
});

export const doctorResult = z.object({ passed: z.boolean(), checks: z.array(checkSchema), ...NAMED });

export const skillResult = z.object({
  file: z.string(),
  changed: z.boolean().describe('False if it was installed already.'),
  backup: z.string().nullable().describe('Where the file that it replaced is kept.'),
});
