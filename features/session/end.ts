import { workOf } from '../../adapters/concorde/work.js';
import type { ErrorBody } from '../../domain/common/errors.js';
import { workRecord } from '../../domain/concorde/work.js';
import { workersCostOf } from '../../domain/concorde/workers.js';
import type { SessionFields } from '../../domain/session/record-schema.js';
import { isBudgetSpent, type Session, spendingIn } from '../../domain/session/session.js';
import { sessionOutcome } from '../../domain/session/session-record.js';
import type { SessionEnd } from '../../domain/session/wake-loop.js';
import type { Execution } from '../../engine/executions/execution.js';
import { cancelJobs, endJob } from '../../engine/jobs/stop.js';
import { endLostWorkers } from '../work/end-processes.js';
import { runsIn } from '../work/runs.js';
import { sessionPlanOf } from './plan.js';
import { reviewRound } from './review.js';
import { findSession, recordOf, roundJob, saveSession, sessionOf } from './state.js';

/** What the rounds left running is ended only now, since a later round may have used it, as it could in a user's session. */
async function finish(
  execution: Execution,
  session: Session,
  ending: Omit<NonNullable<Session['ended']>, 'at'>,
): Promise<void> {
  const jobs = session.rounds.map((round) => roundJob(execution, round));
  // A spent budget spares no run, since runs cost money too.
  await (isBudgetSpent(session) ? cancelJobs(jobs, execution.id) : Promise.all(jobs.map((job) => endJob(job))));
  await endLostWorkers(execution);
  session.ended ??= { ...ending, at: Date.now() };
  const work = workOf(runsIn(execution, session.startedAt));
  session.workersCostUsd = workersCostOf(work.workers);
  session.work = execution.redact(workRecord(work));
  execution.report({ step: 'The session has ended', costUsd: spendingIn(session).total.cost_usd });
}

export async function endSession(execution: Execution, { end }: { end: SessionEnd }): Promise<void> {
  const session = sessionOf(execution);
  await finish(execution, session, { end, extras: {} });
  saveSession(execution, session);
  if (sessionPlanOf(execution).isAnswer) {
    execution.saveAnswer({ value: recordOf(execution, session), outcome: end });
  }
}

/** Completes the record of a session that an error or a cancellation cut short, with the error's code as its end. */
async function cutShort(execution: Execution, session: Session, error: ErrorBody): Promise<void> {
  const round = session.rounds.at(-1);
  const state = round && roundJob(execution, round).state();
  if (round && !round.review && (state?.state === 'exited' || state?.state === 'lost')) {
    round.review = await reviewRound(execution, session, round, state);
  }
  const extras = Object.entries(error).filter(([name]) => name === 'progress' || name === 'file');
  const paths = Object.fromEntries(extras.map(([name, path]) => [name, String(path)]));
  await finish(execution, session, { end: error.code, extras: paths, detail: error.detail });
  saveSession(execution, session);
}

/** A command that fails still tells how its session went. */
export async function onSessionFailure(execution: Execution, error: ErrorBody): Promise<void> {
  const session = findSession(execution);
  if (session === null) return;
  if (!session.ended) await cutShort(execution, session, error);
  Object.assign(error, sessionFields(session));
}

export const sessionFields = (session: Session): SessionFields => ({
  outcome: sessionOutcome(session),
  cost_usd: spendingIn(session).total.cost_usd,
});
