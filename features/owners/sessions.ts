// The start and the end of the live sessions.

import { launchClaude } from '../../adapters/claude/launch.js';
import { LIVE_BRIEF, READY_PROMPT } from '../../adapters/concorde/owners-briefs.js';
import type { ErrorBody } from '../../domain/common/errors.js';
import { errorLogName } from '../../domain/owners/judge.js';
import { costOfCase, digestOf } from '../../domain/owners/outcome.js';
import { found, type Poll, type TakeInput } from '../../domain/protocol/protocol.js';
import { afterReset } from '../../domain/session/pauses.js';
import { noteUsageLimit } from '../../engine/executions/delays.js';
import type { Execution } from '../../engine/executions/execution.js';
import { postMessage } from '../../engine/jobs/inbox.js';
import { cancelAllJobs, startJob } from '../../engine/jobs/start.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { modifiedAt } from '../../system/files/paths.js';
import { clockOffsetMs } from '../../system/processes/clock.js';
import { Case, findFacts } from './case.js';
import { Phase } from './phase.js';
import { RECORD_FILE } from './record.js';
import { awaitAnswers, type Step, takeStep } from './step.js';

/** Beyond its own waits, a case's sessions are kept this long for a worker that does not come back. */
const ABANDONED_SECONDS = 86_400;
const CLOSING_MS = 30_000;

async function launchSessions(phase: Phase): Promise<void> {
  const { ownersCase, sessions, take } = phase;
  const { project, limit, wake, grace, timeout, maxCost } = ownersCase.request;
  const left = maxCost === undefined ? null : maxCost - (costOfCase(ownersCase.facts, ownersCase.evidence) ?? 0);
  const budgetUsd = left === null ? null : left / sessions.length;
  const launch = await launchClaude(ownersCase.execution, {
    cwd: project,
    settings: ownersCase.request,
    brief: LIVE_BRIEF,
    budgetUsd,
    conversation: 'live',
  });
  await Promise.all(
    sessions.map((session) =>
      startJob(ownersCase.execution, phase.job(session), () => ({
        ...launch,
        stdin: 'inbox',
        stdout: phase.logOf(session),
        stderr: ownersCase.file(errorLogName(session)),
        clockOffsetMs: take.clockOffsetMs,
        deadlineSeconds: timeout ?? ABANDONED_SECONDS + 11 * limit + wake + 2 * grace,
      })),
    ),
  );
}

const start: Step = {
  doing: 'Start the sessions',
  isDone: ({ take }) => take.ready,
  async advance(phase) {
    const { sessions, take } = phase;
    if (sessions.some((session) => phase.job(session).keeper() === null)) await launchSessions(phase);
    const wait = awaitAnswers(phase, phase.prompt(sessions, 'ready', READY_PROMPT));
    take.ready = wait === null;
    return wait;
  },
};

/** Begins a take. Nothing of a void one is left to wake its sessions, or to hold the lock. */
export async function startSessions(
  execution: Execution,
  { take, phase: phaseName }: TakeInput,
  watch: Watch,
): Promise<Poll<'done' | 'void'>> {
  const ownersCase = new Case(execution);
  const { takes } = ownersCase.facts;
  if (take === takes.length + 1 && takes.every((earlier) => earlier.void)) {
    if (take > 1) await cancelAllJobs(execution);
    takes.push({ clockOffsetMs: clockOffsetMs(), ready: false, prompts: [], plays: [], void: null });
    ownersCase.publish();
  }
  return takeStep(start, new Phase(ownersCase, take, phaseName), watch);
}

const lastPhase = (ownersCase: Case): Phase => new Phase(ownersCase, ownersCase.facts.takes.length, 'owned-by-claude');

function recordEnd(ownersCase: Case, error: ErrorBody | null): ReturnType<Case['publish']> {
  const phase = lastPhase(ownersCase);
  const exits = phase.sessions.map((session) => {
    const state = phase.job(session).state();
    return [session, state.state === 'exited' ? state.exit.status : null];
  });
  ownersCase.facts.ended ??= {
    exits: Object.fromEntries(exits),
    error: error && { code: error.code, detail: error.detail },
  };
  return ownersCase.publish();
}

/** Ends each session's input, gives them time to leave, ends what is left, and gives the verdict. */
export async function endSessions(execution: Execution, _input: object, watch: Watch): Promise<Poll<null>> {
  const ownersCase = new Case(execution);
  if (ownersCase.facts.takes.flatMap(({ plays }) => plays).filter(({ asked }) => asked).length < 2) {
    throw new Error(`${execution.id} has not played both phases`);
  }
  const phase = lastPhase(ownersCase);
  execution.report({ step: 'End the sessions' });
  const closedAt = phase.sessions.map((session) => {
    postMessage(phase.job(session), phase.nextMessage(session), '');
    return modifiedAt(phase.job(session).file('inbox', `${phase.nextMessage(session)}.json`)) ?? 0;
  });
  const jobs = phase.sessions.map((session) => phase.job(session));
  const isOver = (): boolean => jobs.every((job) => job.state().state !== 'running');
  const withinMs = Math.max(...closedAt) + CLOSING_MS - Date.now();
  if (!isOver() && withinMs > 0) {
    watch({ name: 'owners', folders: jobs.map((job) => job.folder), isOver });
    return { pending: true, withinMs };
  }
  await cancelAllJobs(execution);
  const record = recordEnd(ownersCase, null);
  execution.saveAnswer({ value: record, outcome: record.status });
  return found(null);
}

/** Completes the record of a case that an error or a cancellation stopped, and names it in that error. */
export function onOwnersFailure(execution: Execution, error: ErrorBody): void {
  if (findFacts(execution) === null) return;
  const ownersCase = new Case(execution);
  error.record = ownersCase.file(RECORD_FILE);
  const { outcome, cost_usd } = recordEnd(ownersCase, error);
  Object.assign(error, { outcome, cost_usd });
  // A case cannot wait, as its timing would be lost. In a campaign, the next trials can.
  for (const session of ownersCase.facts.sessions) {
    const until = afterReset(digestOf(ownersCase.evidence.eventsOf(session)).limitResetsAt, Date.now());
    if (until !== null) noteUsageLimit(execution, until);
  }
}
