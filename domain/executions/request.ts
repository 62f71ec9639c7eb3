// What any command line asks for, with everything resolved.

import * as z from 'zod';
import { assignmentSchema } from '../campaign/campaign.js';
import { testSchema } from '../kinds/index.js';
import { singleRequestSchema } from '../requests/single.js';

export const requestSchema = z.discriminatedUnion('command', [
  ...singleRequestSchema.options,
  z.object({
    command: z.literal('campaign run'),
    store: z.string(),
    /** The digest of its plan, which is too large to be read at every step and lies beside this. */
    plan: z.string(),
    /** The campaign that it goes on with. A new one has the id of this execution. */
    campaign: z.string().nullable(),
    lanes: z.number(),
    /** Its trials run on the hosts that serve the store, and not here. */
    onHosts: z.boolean(),
    /** For a new one with cases: how many are validated first, how many at a time, and how often each may be tried. */
    validation: z.object({ count: z.number(), lanes: z.number(), attempts: z.number() }).optional(),
    /** It searches for a commit. */
    bisects: z.boolean().optional(),
    /** For one that goes on: its new total of repeats, and whether its unjudged trials are tried again. */
    repeats: z.number().optional(),
    unjudged: z.boolean().optional(),
  }),
  z.object({ command: z.literal('campaign rejudge'), folder: z.string(), tests: z.array(testSchema) }),
  assignmentSchema.extend({ command: z.literal('trial'), directory: z.string() }),
  /** One lease of a host. Its parts are the trials that it took. */
  z.object({
    command: z.literal('worker'),
    store: z.string(),
    name: z.string().optional(),
    leaseSeconds: z.number().optional(),
  }),
]);

/** Two command lines ask for the same work when their requests are equal. */
export type Request = z.infer<typeof requestSchema>;
export type Command = Request['command'];
export type RequestOf<C extends Command> = Extract<Request, { command: C }>;
