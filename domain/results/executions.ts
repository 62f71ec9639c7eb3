// The results of the commands that look after executions, and the two replies that any execution may give.
import * as z from 'zod';
import { errorBodySchema } from '../common/answer.js';
import { endingSchema } from '../executions/execution.js';

export const errorResult = z.object({ error: errorBodySchema });

const ui = z.string().nullable().describe('Its page in the Temporal UI, while there is one.');

const waitsUntil = z.string().nullable().describe('When the usage limit that it waits for is reset.');

export const detachResult = z.object({ id: z.string(), ui });

export const entrySchema = z.object({
  id: z.string(),
  command: z.string(),
  state: z.enum(['running', 'cancelling', ...endingSchema.options]),
  project: z.string().nullable(),
  step: z.string().nullable().describe('What it is doing, until it ends.'),
  waits_until: waitsUntil,
  outcome: z.string().nullable().describe("One word: its error's code, its workflow's status, or how it ended."),
  started_at: z.string(),
  ended_at: z.string().nullable(),
  printed: z.boolean().describe('Whether some command has printed its result.'),
  ui,
});
export type Entry = z.infer<typeof entrySchema>;

export const listedSchema = z.union([
  entrySchema,
  z.object({ id: z.string(), command: z.null(), state: z.literal('unreadable'), detail: z.string() }),
]);
export type Listed = z.infer<typeof listedSchema>;

const hostSchema = z.object({
  id: z.string(),
  name: z.string(),
  state: z.enum(['serving', 'draining', 'lost']),
  slots: z.number(),
  trials: z.array(z.string()).describe('The attempts that it is running.'),
  lease_expires_at: z.string(),
  waits_until: waitsUntil,
});
export type HostEntry = z.infer<typeof hostSchema>;

export const statusResult = z.object({
  hosts: z.array(hostSchema).optional().describe('Those that serve the store, if any does.'),
  executions: z.array(listedSchema).describe('Newest first.'),
});

const cleaningSchema = z.object({
  projects: z.array(z.string()).describe('Test projects and scenario directories.'),
  state: z.array(z.string()).describe('Folders of our own home: executions, campaigns, seals and builds.'),
  kept: z.array(z.object({ path: z.string(), detail: z.string() })).describe('What is old, and stays all the same.'),
});
export type Cleaning = z.infer<typeof cleaningSchema>;

export const cleanResult = z.object({
  removed: z.boolean().describe('False without --yes.'),
  ...cleaningSchema.shape,
});
