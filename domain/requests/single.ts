// What each single command asks for, with everything resolved. A trial holds its test with one of these.

import * as z from 'zod';
import { checksChoiceSchema } from '../case/checks.js';
import { gradingSchema } from '../case/instance.js';
import { workflowArgsSchema } from '../concorde/workflow-run.js';
import { checkSchema } from '../doctor/check.js';
import { scenarioSchema } from '../dogfood/scenario.js';
import { briefSchema } from '../session/brief.js';
import { limitsSchema, sessionSettingsSchema, totalLimitsSchema } from '../session/limits.js';
import { outcomeSchema } from '../session/outcome.js';

const scenarioDirectory = { directory: z.string(), project: z.string(), scenario: scenarioSchema };

/** For a session of a case: the paths that its environment must not name. */
const hidesSchema = z.array(z.string()).optional();

export const headlessSchema = z.object({
  status: z.string().nullable(),
  step_status: z.string().nullable(),
  outcome: outcomeSchema.nullable(),
});

const runSchema = z.object({
  command: z.literal('run'),
  project: z.string(),
  via: z.enum(['claude', 'driver']),
  /** Only the driver comes from the checkout. */
  checkout: z.string().nullable(),
  workflow: z.string(),
  task: z.string(),
  worktree: z.string(),
  args: workflowArgsSchema,
  /** The checkout that is installed in the project first. */
  reinstall: z.string().optional(),
  hides: hidesSchema,
  limits: limitsSchema,
});

export const singleRequestSchema = z.discriminatedUnion('command', [
  z.object({
    command: z.literal('prepare'),
    project: z.string(),
    checkout: z.string(),
    repository: z.string(),
    revision: z.string(),
    /** Where to fetch from, if not from GitHub. */
    url: z.string().optional(),
    task: z.string(),
    /** No task is opened. */
    bare: z.boolean().optional(),
    python: z.string().nullable(),
    workers: z.record(z.string(), z.unknown()),
  }),
  z.object({ command: z.literal('trust'), config: z.string(), directories: z.array(z.string()) }),
  runSchema,
  z.object({
    command: z.literal('session start'),
    project: z.string(),
    prompt: z.string(),
    limits: limitsSchema,
    /** It is told nothing of Concorde. */
    plain: z.boolean().optional(),
    hides: hidesSchema,
  }),
  z.object({
    command: z.literal('session continue'),
    project: z.string(),
    directory: z.string(),
    /** The execution that began the session, if this home has it. */
    origin: z.string().nullable(),
    /** As its first command gave it, with the message that takes it up again as its prompt. */
    brief: briefSchema,
    limits: limitsSchema,
    hides: hidesSchema,
  }),
  z.object({
    command: z.literal('diagnose'),
    project: z.string(),
    /** The step that failed in the headless run, if one can be named, and what is known of that run. */
    step: z.string().nullable(),
    headless: headlessSchema,
    /** How many steps the workflow had taken. */
    taken: z.number(),
    rerun: runSchema,
  }),
  z.object({
    command: z.literal('doctor'),
    checkout: z.string(),
    workers: z.record(z.string(), z.unknown()),
    /** Those that were made before the deep ones. */
    checks: z.array(checkSchema),
  }),
  z.object({
    command: z.literal('owners'),
    project: z.string(),
    task: z.string(),
    worktree: z.string(),
    sessions: z.number(),
    wake: z.number(),
    grace: z.number(),
    limit: z.number(),
    timeout: z.number().optional(),
    idleTimeout: z.number().optional(),
    maxCost: z.number().optional(),
    ...sessionSettingsSchema.shape,
  }),
  z.object({
    command: z.literal('dogfood prepare'),
    ...scenarioDirectory,
    checkout: z.string(),
    commit: z.string(),
    /** The scenario's own file, if it is in the checkout. */
    scenarioPath: z.string().nullable(),
    /** For a trial or a replay: where its project's commit is, and the faulty clone if that is built already. */
    stock: z.object({ clone: z.string().optional(), url: z.string(), revision: z.string() }).optional(),
    workers: z.record(z.string(), z.unknown()),
  }),
  z.object({ command: z.literal('dogfood run'), ...scenarioDirectory, limits: limitsSchema }),
  z.object({ command: z.literal('dogfood evaluate'), ...scenarioDirectory }),
  z.object({
    command: z.literal('clone'),
    project: z.string(),
    repository: z.string(),
    revision: z.string(),
    url: z.string().optional(),
  }),
  z.object({
    command: z.literal('repair-specs'),
    project: z.string(),
    task: z.string(),
    modules: z.array(z.string()),
    retry: z.boolean(),
    limits: totalLimitsSchema.optional(),
    unrecorded: z.boolean().optional(),
  }),
  z.object({
    command: z.literal('grade'),
    project: z.string(),
    grading: gradingSchema,
    /** A patch is in Base64, since its bytes need not be text. */
    subject: z.union([z.object({ ref: z.string() }), z.object({ patch: z.string() }), z.literal('validate')]),
    /** An unresolved case counts only if the reference patch resolves it here. */
    confirms: z.boolean().optional(),
  }),
  z.object({
    command: z.literal('grade --predictions'),
    /** Null if each base commit is fetched. */
    project: z.string().nullable(),
    file: z.string(),
    /** How many of its predictions are run. They lie beside this. */
    count: z.number(),
    lanes: z.number(),
  }),
  z.object({
    command: z.literal('case run'),
    project: z.string(),
    grading: gradingSchema,
    instanceFile: z.string(),
    url: z.string().optional(),
    /** For a trial, the store's folder of them, which holds the instance too. */
    campaigns: z.string().optional(),
    /** Its campaign has validated the case. */
    validated: z.boolean().optional(),
    /** Without it, the project's checks are not configured. */
    checks: checksChoiceSchema.optional(),
    /** For the replay of a recording whose session could see one. */
    keepsRemote: z.boolean().optional(),
    /** Null for plain Claude Code in a plain clone. */
    concorde: z
      .object({ checkout: z.string(), workers: z.record(z.string(), z.unknown()), via: z.enum(['claude', 'driver']) })
      .nullable(),
    limits: limitsSchema,
    predictions: z.string(),
    label: z.string(),
  }),
  z.object({
    command: z.literal('replay'),
    file: z.string(),
    digest: z.string(),
    /** For a trial: the repository that has its project's commit, and its own directory. */
    url: z.string().optional(),
    directory: z.string().optional(),
    /** For a command on its own: where it makes its directory. */
    root: z.string().optional(),
    /** Null for the recording of a project without Concorde. */
    checkout: z.string().nullable(),
    python: z.string().optional(),
    /** The limits that take the place of the recorded ones. */
    overrides: z.record(z.string(), z.union([z.number(), z.string()])),
    thenLive: z.boolean(),
  }),
]);

export type SingleRequest = z.infer<typeof singleRequestSchema>;
