import { launchClaude } from '../../adapters/claude/launch.js';
import { RUNNER_FILES } from '../../adapters/concorde/run-store.js';
import { mentionOf } from '../../domain/case/peeks.js';
import { WITHHELD } from '../../domain/common/secrets.js';
import type { StopReason } from '../../domain/protocol/job.js';
import { found, type Poll } from '../../domain/protocol/protocol.js';
import type { Limits } from '../../domain/session/limits.js';
import {
  dollarsSpent,
  type Round,
  roundFacts,
  type Session,
  secondsSpent,
  spendingIn,
  wasInterrupted,
} from '../../domain/session/session.js';
import type { RoundFacts } from '../../domain/session/wake-loop.js';
import { waitForLimit } from '../../domain/session/wake-loop.js';
import { noteUsageLimit } from '../../engine/executions/delays.js';
import type { Execution } from '../../engine/executions/execution.js';
import { freezesOf } from '../../engine/executions/freezes.js';
import { type JobPlan, pollJob } from '../../engine/jobs/start.js';
import { stopJob } from '../../engine/jobs/stop.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { couldNotStart } from '../../system/processes/failure.js';
import { starterSpotter } from '../work/starters.js';
import { messageFor, newSession, nextRound } from './begin.js';
import { followerOf } from './follower.js';
import { sessionPlanOf } from './plan.js';
import { conditionsOf, errorLogOf, reviewRound } from './review.js';
import { findSession, roundJob, saveSession } from './state.js';
import { unsettledRuns } from './unsettled.js';

/** Removes the variables that lead to what a session is expected to find out. */
function withoutWaysToTheAnswer(execution: Execution): Record<string, null> {
  const hides = sessionPlanOf(execution).hides;
  // A replay's environment has none of these, and needs all that it has.
  if (hides === undefined || execution.confinement) return {};
  const naming = Object.entries(execution.environment())
    .map(([name, value]) => [name.replace(WITHHELD, ''), value] as const)
    .filter(([name, value]) => name !== 'PATH' && hides.some((path) => mentionOf(path).test(value)));
  const names = [
    'CONCORDE_CHECKOUT',
    'CONCORDE_E2E_HOME',
    'CONCORDE_E2E_STORE',
    'OLDPWD',
    'INIT_CWD',
    ...naming.map(([name]) => name),
  ];
  return Object.fromEntries(names.map((name) => [name, null]));
}

async function roundPlan(execution: Execution, session: Session, round: Round, limits: Limits): Promise<JobPlan> {
  const { timeout, maxCost } = limits;
  // Claude Code's own cap counts one process, while the cost that it reports counts the session.
  const budgetUsd = maxCost === null ? null : maxCost - dollarsSpent(session);
  const brief = sessionPlanOf(execution).brief('first');
  const launch = await launchClaude(execution, {
    cwd: session.cwd,
    settings: limits,
    brief,
    budgetUsd,
    conversation: round,
  });
  return {
    ...launch,
    env: { ...launch.env, ...withoutWaysToTheAnswer(execution) },
    stdin: { text: messageFor(execution, session, round) },
    stdout: round.log,
    stderr: errorLogOf(round),
    deadlineSeconds: Math.max(0, timeout - secondsSpent(session)),
    spare: RUNNER_FILES,
  };
}

/** Starts a round unless it was started. Once it has ended, records what it did and which runs it left. */
export async function playRound(
  execution: Execution,
  { round: number }: { round: number },
  watch: Watch,
): Promise<Poll<RoundFacts>> {
  const { limits } = sessionPlanOf(execution);
  const session = findSession(execution) ?? newSession(execution);
  // Whoever can reach Temporal can ask for a round, so the session's own record must call for it.
  const last = session.rounds.at(-1);
  const isDue = !session.ended && (last === undefined || last.wake !== null || wasInterrupted(last.review));
  if (number === session.rounds.length + 1 && isDue) session.rounds.push(nextRound(session));
  const round = session.rounds[number - 1];
  if (round === undefined) throw new Error(`round ${number} of ${execution.id} is not due`);

  if (round.review === null) {
    const job = roundJob(execution, round);
    // A job that has its keeper is never asked for its plan again.
    const plan = job.keeper() === null ? await roundPlan(execution, session, round, limits) : null;
    if (plan) {
      saveSession(execution, session);
      const costUsd = spendingIn(session).total.cost_usd;
      execution.report({
        step: 'Claude Code at work',
        round: round.number,
        log: round.log,
        store: session.store,
        costUsd,
      });
    }
    const follower = followerOf(job, round.log, execution.redactor());
    const stopDue = (): StopReason | null => follower.stopDue(limits, conditions, freezesOf(execution.home));
    const conditions = conditionsOf(sessionPlanOf(execution).brief('first'));
    const due = job.state().state === 'running' ? await follower.reader.catchUp().then(stopDue) : null;
    if (due) await stopJob(job, due);
    const spotStarters = starterSpotter(execution, session.store);
    const end = await pollJob(
      execution,
      job,
      () => plan as JobPlan,
      watch,
      () => {
        spotStarters();
        return stopDue() !== null;
      },
    );
    if (end === null) return { pending: true };
    if (end.state === 'exited' && end.exit.status === null)
      throw couldNotStart(['claude'], session.cwd, end.exit.refusal ?? '');
    round.review = await reviewRound(execution, session, round, end);
  }
  if (round.unsettled === null) {
    try {
      round.unsettled = wasInterrupted(round.review) ? [] : await unsettledRuns(execution, session, round.review);
    } finally {
      saveSession(execution, session);
    }
  }
  const { pauseSeconds, resumesAt, outcome } = round.review;
  if (resumesAt !== undefined) noteUsageLimit(execution, resumesAt);
  if (pauseSeconds !== undefined && round === session.rounds.at(-1))
    execution.report({
      step: resumesAt ? waitForLimit(resumesAt) : `Wait ${pauseSeconds} s. ${outcome?.detail.slice(0, 100)}`,
      costUsd: spendingIn(session).total.cost_usd,
    });
  return found(roundFacts(session, round.review, round.unsettled.length, Date.now()));
}
