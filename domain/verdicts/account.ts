// What a result or an error tells beside its own matter: how its session went, and what Concorde did meanwhile.
import * as z from 'zod';
import type { Answer } from '../common/answer.js';
import { shorten } from '../common/text.js';
import { blameOf, RUNNER_KILLED, WORKER_KILLED, workerOn } from '../concorde/blame.js';
import type { Link } from '../concorde/error-chain.js';
import { failedRunSchema } from '../concorde/work.js';
import { workerLabel, workerSchema } from '../concorde/workers.js';
import { isLimit } from '../session/limits.js';
import { outcomeSchema } from '../session/outcome.js';
import { noVerdict, rootCauseOf } from './checks.js';
import type { Chain, TrialVerdict } from './verdict.js';

/** Earlier releases wrote none of these but `outcome`, and the Python script not even that. */
const accountSchema = z.object({
  outcome: outcomeSchema.nullable().catch(null),
  /** Of its sessions. */
  cost_usd: z.number().nullable().catch(null),
  workers: z.array(workerSchema).catch([]),
  failed_runs: z.array(failedRunSchema).catch([]),
});

export interface Account extends z.infer<typeof accountSchema> {
  /** The limit that the subject used up, if any. */
  limit: { cause: string; detail: string } | null;
}

export function accountOf(answer: Answer): Account {
  const account = accountSchema.parse('error' in answer ? answer.error : answer.value);
  const { outcome } = account;
  if (outcome && isLimit(outcome.cause)) return { ...account, limit: outcome };
  if ('value' in answer) return { ...account, limit: null };
  const { code, detail, stopped } = answer.error;
  const cause = stopped === 'timeout' ? stopped : code;
  return { ...account, limit: isLimit(cause) ? { cause, detail } : null };
}

const MAX_DETAIL_LENGTH = 2000;
const MAX_EVIDENCE = 5;

export interface Failure {
  step: string;
  /** The run in which it happened. */
  run: string | null;
  error: Link;
}

/** Failed if the chain is Concorde's, and else unjudged. */
export function verdictOfChain({ step, run, error }: Failure, account: Account): TrialVerdict {
  const workers = account.workers.filter((worker) => worker.run === run);
  const blame = blameOf(error, workers);
  const chain = blame.path.map(({ level = null, code, detail, evidence }) => ({
    level,
    code,
    detail: shorten(detail, MAX_DETAIL_LENGTH),
    evidence: evidence
      ?.slice(0, MAX_EVIDENCE)
      .map(({ kind, ref, detail: said }) => ({ kind, ref: shorten(ref, 500), detail: shorten(said, 500) })),
  }));
  const { code, detail } = chain.at(-1) as Chain[number];
  const worker = workerOn(blame.path, workers);
  const evidence = [worker?.transcript, worker?.folder, account.failed_runs.find((one) => one.run === run)?.evidence];
  const isFinding = blame.side === 'concorde';
  return {
    status: isFinding ? 'failed' : 'unjudged',
    cause: isFinding ? step : blame.cause,
    detail: `${isFinding ? `${step} failed` : `The ${blame.side} stopped ${step}`}, with ${code}: ${detail}`,
    checks: [],
    rootCause: {
      code,
      detail,
      step,
      worker: worker?.id ?? null,
      evidence: evidence.flatMap((path) => path ?? []),
      chain,
    },
  };
}

/**
 * A run that the machine or a provider stopped, and that was not made good later. A runner that was killed does not
 * count, since a session may stop its own runs.
 */
export function disturbanceIn(account: Account): TrialVerdict | null {
  const { failed_runs: runs, workers, limit } = account;
  const ours = limit ? [RUNNER_KILLED, WORKER_KILLED] : [RUNNER_KILLED];
  for (const { run, name, error } of runs.filter(({ recovered }) => !recovered)) {
    const verdict = verdictOfChain({ step: name ?? run, run, error }, account);
    if (verdict.status === 'unjudged' && !ours.includes(verdict.cause)) return verdict;
  }
  // The time that a worker spent waiting for its provider is not the subject's.
  const isOpen = (run: string): boolean => runs.some((one) => one.run === run && !one.recovered);
  const isOutOfTime = limit?.cause === 'timeout' || limit?.cause === 'wait_exceeded';
  const waiting =
    isOutOfTime &&
    workers.find(({ run, transient_error, usage_complete }) => transient_error && usage_complete && isOpen(run));
  if (!waiting) return null;
  const { id, operation, folder, transient_error: said } = waiting;
  return {
    ...noVerdict('api_unavailable', `The limit came while ${workerLabel(waiting)} waited for its provider: ${said}`),
    rootCause: rootCauseOf('api_unavailable', said ?? '', { step: operation, worker: id, evidence: [folder] }),
  };
}

/** For a test in which a failed run is evidence, and no check. */
export function unlessDisturbed(account: Account, verdict: TrialVerdict): TrialVerdict {
  const disturbance = verdict.status === 'unjudged' ? null : disturbanceIn(account);
  return disturbance ? { ...disturbance, checks: verdict.checks } : verdict;
}
