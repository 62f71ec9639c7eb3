// The first line of a recording: the command, how to prepare its project again, and what came of it.
import * as z from 'zod';
import { checksChoiceSchema } from '../case/checks.js';
import { gradingSchema } from '../case/instance.js';
import { workflowArgsSchema } from '../concorde/workflow-run.js';
import { scenarioSchema } from '../dogfood/scenario.js';
import { limitsSchema } from '../session/limits.js';
import { verdictSchema } from '../verdicts/verdict.js';

export const RECORDING_VERSION = 1;

const record = z.record(z.string(), z.unknown());
const via = z.enum(['claude', 'driver']);

/** A replay writes to it, so it must stay inside the project. */
const inside = z
  .string()
  .refine((path) => !path.startsWith('/') && !path.split('/').includes('..'), 'must be a path inside the project');

const commandSchema = z.discriminatedUnion('name', [
  z.object({ name: z.literal('run'), via, workflow: z.string(), task: z.string(), args: workflowArgsSchema }),
  z.object({ name: z.literal('session start'), prompt: z.string(), plain: z.boolean(), cwd: inside }),
  z.object({ name: z.literal('dogfood run'), scenario: scenarioSchema }),
  z.object({ name: z.literal('repair-specs'), task: z.string(), modules: z.array(z.string()) }),
  z.object({
    name: z.literal('case run'),
    via,
    grading: gradingSchema,
    label: z.string(),
    checks: checksChoiceSchema.optional(),
    keepsRemote: z.boolean().default(true),
  }),
]);
export type RecordedCommand = z.infer<typeof commandSchema>;

const fileSchema = z.object({
  path: inside,
  /** The task in whose worktree it lies, if not in the primary one. */
  task: z.string().nullable(),
  isCommitted: z.boolean(),
  /** Null for one that was removed. A link's is its target. */
  content: z.string().nullable(),
  form: z.enum(['text', 'base64', 'link']),
  isExecutable: z.boolean(),
});
export type ChangedFile = z.infer<typeof fileSchema>;

export const sourceSchema = z.object({
  /** owner/name, if GitHub has the commit. */
  repository: z.string().nullable(),
  /** Null for a repository without any. */
  commit: z
    .string()
    .regex(/^[0-9a-f]{40,64}$/)
    .nullable(),
  /** The repositories that had it on the machine that made the recording. */
  copies: z.array(z.string()),
  /** The project had no history before it. */
  isShallow: z.boolean(),
});
export type RecordedSource = z.infer<typeof sourceSchema>;

export const projectSchema = z.object({
  /** Where it was: the project, or the directory of its scenario. */
  directory: z.string().regex(/^(\/(?!\.\.?(\/|$))[^/]+)+$/),
  /** The user's. A project's own text may hold that path too. */
  home: z.string().optional(),
  source: sourceSchema,
  branch: z.string().nullable(),
  upstream: z.string().nullable(),
  /** Null for a project without Concorde. */
  concorde: z.object({ workers: record, python: z.string().nullable() }).nullable(),
  scenario: scenarioSchema.nullable(),
  /** What had been changed in it since it was prepared, and the tasks that were open. */
  files: z.array(fileSchema),
  tasks: z.array(z.object({ id: z.string(), goal: z.string(), modules: z.array(z.string()) })),
});
export type RecordedProject = z.infer<typeof projectSchema>;

export const outcomeSchema = z.object({
  verdict: verdictSchema.pick({ status: true, cause: true, detail: true }),
  checks: z.array(z.object({ check: z.string(), passed: z.boolean() })),
  /** Concorde's runs. `result` is what each gave, as text. */
  steps: z.array(z.object({ step: z.string(), status: z.string(), result: z.string() })),
  /** What it left, by name: the digest of each changed file, the subjects of its commits, and a case's patch. */
  products: z.record(z.string(), z.string()),
});
export type RecordedOutcome = z.infer<typeof outcomeSchema>;

export const headerSchema = z.object({
  recording: z.literal(RECORDING_VERSION),
  made_at: z.string(),
  command: commandSchema,
  limits: limitsSchema,
  project: projectSchema,
  /** What Claude Code ran with: its version, the user's permission rules, its trust, and its workers' models. */
  claude: z.object({
    version: z.string().nullable(),
    permissions: record,
    isTrusted: z.boolean(),
    workerModels: z.record(z.string(), z.string()),
  }),
  /** How often a session was resumed after an outage or a lost process. */
  interruptions: z.number(),
  outcome: outcomeSchema,
});
export type Header = z.infer<typeof headerSchema>;
