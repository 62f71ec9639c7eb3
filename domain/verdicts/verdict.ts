// A verdict: passed, failed or unjudged, with its checks and its root cause.
import * as z from 'zod';
import { linkEvidenceSchema } from '../concorde/error-chain.js';

const trialStatusSchema = z.enum(['passed', 'failed', 'unjudged']);

export type TrialStatus = z.infer<typeof trialStatusSchema>;

export const chainSchema = z
  .array(
    z.object({
      level: z.string().nullable(),
      code: z.string(),
      detail: z.string(),
      evidence: linkEvidenceSchema
        .optional()
        .describe('What Concorde gives with it, such as the file and line at which an exception was raised.'),
    }),
  )
  .describe(
    'From the failure as it was reported down to its root cause. `level` is the part of Concorde that says it.',
  );

export type Chain = z.infer<typeof chainSchema>;

/** The deepest link of an error chain, or the failure itself where it has no chain. */
export const rootCauseSchema = z.object({
  code: z.string(),
  detail: z.string(),
  step: z
    .string()
    .nullable()
    .describe("The workflow's step, the Operation or the step of a preparation in which it happened."),
  worker: z.string().nullable(),
  evidence: z.array(z.string()).describe('The files and folders that show it, the most telling first.'),
  chain: chainSchema.optional(),
  traceback: z.string().optional().describe('What a program that crashed, or a test that failed, printed.'),
});

export type RootCause = z.infer<typeof rootCauseSchema>;

export const verdictSchema = z.object({
  status: trialStatusSchema,
  /** A word by which failures are grouped, such as `api_unavailable` or a check's name. */
  cause: z.string(),
  detail: z.string(),
  checks: z.array(z.object({ check: z.string(), passed: z.boolean(), detail: z.string() })),
  /** Of a failed or unjudged one. */
  rootCause: rootCauseSchema.optional(),
});

export type TrialVerdict = z.infer<typeof verdictSchema>;

export const briefCauseSchema = rootCauseSchema.pick({ code: true, detail: true, step: true, worker: true });

/** Without its chain and its evidence. */
export const briefly = (rootCause: RootCause): z.infer<typeof briefCauseSchema> => briefCauseSchema.parse(rootCause);

/** As "raised-at: src/scaffold.py:12 scaffold". */
export const evidenceLines = ({ evidence = [] }: Chain[number]): string[] =>
  evidence.map(({ kind, ref, detail }) => `${kind}: ${ref} ${detail}`.trim());
