import type { Limits } from '../../domain/limits.js';
import { mentionOf } from '../../domain/peeks.js';
import { found, type Look } from '../../domain/protocol.js';
import { WITHHELD } from '../../domain/secrets.js';
import {
  dollarsSpent,
  type Round,
  roundFacts,
  type Session,
  secondsSpent,
  spendingIn,
  wasInterrupted,
} from '../../domain/session.js';
import type { RoundFacts } from '../../domain/wake-loop.js';
import { prepareLaunch } from '../claude/launch.js';
import { roundCommand } from '../claude/round.js';
import { RUNNER_FILES } from '../concorde/run-store.js';
import type { Execution } from '../executions/execution.js';
import { type JobPlan, lookAtJob } from '../jobs/start.js';
import { stopJob } from '../jobs/stop.js';
import type { Watch } from '../jobs/watcher.js';
import { couldNotStart } from '../processes/failure.js';
import { messageFor, newSession, nextRound } from './begin.js';
import { followerOf } from './follower.js';
import { conditionsOf, errorLogOf, reviewRound } from './review.js';
import { starterSpotter } from './starters.js';
import { briefOf, findSession, hidesOf, roundJob, saveSession, sessionRequest } from './state.js';
import { unsettledRuns } from './unsettled.js';

/** Removes the variables that lead to what a session is expected to find out. */
function withoutWaysToTheAnswer(execution: Execution): Record<string, null> {
  const hides = hidesOf(execution);
  if (hides === undefined) return {};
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
  const { timeout, maxCost, model, isolated } = limits;
  const launch = await prepareLaunch(execution, session.cwd, isolated);
  // Claude Code's own cap counts one process, while the cost that it reports counts the session.
  const budgetUsd = maxCost === null ? null : maxCost - dollarsSpent(session);
  return {
    argv: roundCommand(launch, briefOf(execution), { ...round, budgetUsd, model }),
    cwd: session.cwd,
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
): Promise<Look<RoundFacts>> {
  const { limits } = sessionRequest(execution);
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
    const follower = followerOf(job.marker, round.log);
    const conditions = conditionsOf(briefOf(execution));
    const due =
      job.state().state === 'running'
        ? await follower.reader.catchUp().then(() => follower.stopDue(limits, conditions))
        : null;
    if (due) await stopJob(job, due);
    const spotStarters = starterSpotter(execution, session);
    const end = await lookAtJob(
      execution,
      job,
      () => plan as JobPlan,
      watch,
      () => {
        spotStarters();
        return follower.stopDue(limits, conditions) !== null;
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
  const { pauseSeconds, outcome } = round.review;
  if (pauseSeconds !== undefined && round === session.rounds.at(-1))
    execution.report({
      step: `Wait ${pauseSeconds} s. ${outcome?.detail.slice(0, 100)}`,
      costUsd: spendingIn(session).total.cost_usd,
    });
  return found(roundFacts(session, round.review, round.unsettled.length));
}
