// A workflow of Concorde's, run to its end. Every step is a check.
import * as z from 'zod';
import { isObject } from '../common/json.js';
import { WORKFLOW_NAME } from '../common/names.js';
import { linkSchema } from '../concorde/error-chain.js';
import { type Account, type Failure, verdictOfChain } from '../verdicts/account.js';
import type { Rule } from '../verdicts/answer.js';
import { ifUnderstood, passedWith } from '../verdicts/checks.js';
import type { RootCause, TrialVerdict } from '../verdicts/verdict.js';
import { PLANNED, repository, rev, sourceSchema, via, WRITTEN } from './fields.js';
import type { Kind } from './kind.js';

export const writtenWorkflow = z.strictObject({
  type: z.literal('workflow'),
  ...WRITTEN,
  repository,
  rev,
  workflow: z.string().regex(WORKFLOW_NAME, "must be a workflow's name").default('brownfield'),
  via,
  allow_problems: z
    .boolean()
    .default(false)
    .describe('Pass a workflow that ends ok although some of its steps failed.'),
});

export const workflowTest = z.object({
  type: z.literal('workflow'),
  ...PLANNED,
  source: sourceSchema,
  workflow: z.string(),
  via,
  allowProblems: z.boolean().optional(),
});
type WorkflowTest = z.infer<typeof workflowTest>;

const stepFields = { run_id: z.string().nullish(), status: z.string().nullish() };

const resultSchema = z.object({
  status: z.enum(['ok', 'blocked', 'failed', 'awaiting_decision', 'running']),
  summary: z.string(),
  steps: z.array(z.object({ key: z.string(), ...stepFields, summary: z.string().nullish() })),
  problems: z.array(z.object({ step: z.string(), ...stepFields, error: linkSchema.nullish() })),
  error: linkSchema.nullish(),
});
type Result = z.infer<typeof resultSchema>;

/** In the order of the steps. */
function failuresOf({ steps, problems }: Result, { failed_runs }: Account): Failure[] {
  const unlisted = steps.filter(({ key, status }) => status !== 'ok' && !problems.some(({ step }) => step === key));
  const all = [...problems, ...unlisted.map(({ key, ...rest }) => ({ ...rest, step: key, error: null }))];
  return all.map(({ step, run_id: run = null, status, error }) => {
    const own = failed_runs.find((one) => one.run === run)?.error;
    // Of a lost run, the workflow knows only that it is gone.
    const told = status === 'lost' ? (own ?? error) : (error ?? own);
    return { step, run, error: told ?? { code: `step_${status}`, detail: `It ended ${status}.`, causes: [] } };
  });
}

function verdictOf(result: Result, account: Account, allowProblems: boolean): TrialVerdict {
  const { status, summary, steps, error } = result;
  const checks = steps.map((step) => ({
    check: step.key,
    passed: step.status === 'ok',
    detail: step.summary ?? String(step.status),
  }));
  const failures = failuresOf(result, account).map((failure) => verdictOfChain(failure, account));
  // A step may fail for want of an earlier one's work, so the first decides. Problems that are allowed must be Concorde's.
  const stoppedAt = status === 'ok' ? undefined : failures.at(-1);
  const deciding = allowProblems ? (failures.find((one) => one.status === 'unjudged') ?? stoppedAt) : failures[0];
  if (deciding) return { ...deciding, checks };
  if (status === 'ok') return passedWith(summary, checks);
  const told = error ?? { code: `workflow_${status}`, detail: summary, causes: [] };
  const rootCause = {
    ...(verdictOfChain({ step: '', run: null, error: told }, account).rootCause as RootCause),
    step: null,
  };
  return { status: 'failed', cause: `workflow_${status}`, detail: summary, checks, rootCause };
}

export const workflowRule = (allowProblems = false): Rule => ({
  verdict: (value, account) => ifUnderstood(resultSchema, value, (result) => verdictOf(result, account, allowProblems)),
  asResult: ({ workflow_result: left }, { limit }) => limit && isObject(left) && left.status !== 'running' && left,
});

export const workflowKind: Kind<z.infer<typeof writtenWorkflow>, WorkflowTest> = {
  needsConcorde: true,
  async resolve({ type, repository, rev, name = `${type} on ${repository}`, workflow, via, allow_problems }, resolver) {
    const source = await resolver.source(repository, rev);
    return { type, workflow, via, name, source, allowProblems: allow_problems || undefined };
  },
  source: ({ source }) => source,
  request: ({ via, workflow }, { task, concorde, rootModule, limits }) => ({
    command: 'run',
    ...task(),
    via,
    workflow,
    checkout: via === 'driver' ? (concorde?.checkout ?? null) : null,
    args: { module: rootModule, mode: 'no-ask', retry: [], restart: {} },
    limits,
  }),
  rule: (test) => workflowRule(test?.allowProblems),
};
