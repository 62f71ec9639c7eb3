// The owners case: a run's end must wake its owner and nobody else. Every phase is a check.

import * as z from 'zod';
import { MAX_SECONDS, MAX_SESSIONS, OWNERS_DEFAULTS, sessionSettingsSchema } from '../session/limits.js';
import type { Account } from '../verdicts/account.js';
import { byChecks, ifUnderstood, noVerdict } from '../verdicts/checks.js';
import type { TrialVerdict } from '../verdicts/verdict.js';
import { PLANNED, repository, rev, sourceSchema, WRITTEN } from './fields.js';
import type { Kind } from './kind.js';

export const writtenOwners = z.strictObject({
  type: z.literal('owners'),
  ...WRITTEN,
  repository,
  rev,
  sessions: z.int().min(2).max(MAX_SESSIONS).default(OWNERS_DEFAULTS.sessions),
  wake: z.number().min(0).max(MAX_SECONDS).default(OWNERS_DEFAULTS.wake),
  grace: z.number().min(0).max(MAX_SECONDS).default(OWNERS_DEFAULTS.grace),
});

export const ownersTest = z.object({
  type: z.literal('owners'),
  ...PLANNED,
  source: sourceSchema,
  sessions: z.number(),
  wake: z.number(),
  grace: z.number(),
});

const resultSchema = z.object({
  status: z.enum(['passed', 'failed', 'running', 'error']),
  phases: z.array(z.object({ phase: z.string(), problems: z.array(z.string()) })),
  error: z.object({ code: z.string(), detail: z.string() }).optional(),
});

/** A case that ended in an error was not held: its phases are windows of time, and leave nothing to judge later. */
function verdictOf({ status, phases, error }: z.infer<typeof resultSchema>, { limit }: Account): TrialVerdict {
  const checks = phases.map(({ phase, problems }) => ({
    check: phase,
    passed: problems.length === 0,
    detail: problems.join('; ') || 'Nobody was woken wrongly, and all saw the run.',
  }));
  if (status === 'running') return noVerdict('running', 'It has not ended yet.', checks);
  if (status !== 'error' && checks.length > 0) return byChecks(checks);
  return noVerdict(limit?.cause ?? error?.code ?? 'error', error?.detail ?? 'It played no phase to its end.', checks);
}

export const ownersKind: Kind<z.infer<typeof writtenOwners>, z.infer<typeof ownersTest>> = {
  needsConcorde: true,
  async resolve({ type, repository, rev, name = `${type} on ${repository}`, sessions, wake, grace }, resolver) {
    return { type, sessions, wake, grace, name, source: await resolver.source(repository, rev) };
  },
  source: ({ source }) => source,
  request: ({ sessions, wake, grace }, { task, limits }) => ({
    command: 'owners',
    ...task(),
    ...{ sessions, wake, grace, limit: OWNERS_DEFAULTS.limit },
    ...{ timeout: limits.timeout, idleTimeout: limits.idleTimeout, maxCost: limits.maxCost ?? undefined },
    ...sessionSettingsSchema.parse(limits),
  }),
  rule: () => ({
    verdict: (value, account) => ifUnderstood(resultSchema, value, (result) => verdictOf(result, account)),
    asResult: (error) => ({ status: 'error', phases: [], error }),
  }),
};
