// The start and the end of the live sessions.
import type { ErrorBody } from '../../domain/errors.js';
import { errorLogName } from '../../domain/owners-judge.js';
import { costOfCase } from '../../domain/owners-outcome.js';
import { found, type Look, type TakeInput } from '../../domain/protocol.js';
import { prepareLaunch } from '../claude/launch.js';
import { liveCommand } from '../claude/live.js';
import { LIVE_NOTE, LIVE_TOOLS, READY_PROMPT } from '../concorde/owners-briefs.js';
import type { Execution } from '../executions/execution.js';
import { modifiedAt } from '../files/paths.js';
import { postMessage } from '../jobs/inbox.js';
import { cancelAllJobs, startJob } from '../jobs/start.js';
import type { Watch } from '../jobs/watcher.js';
import { clockOffsetMs } from '../processes/clock.js';
import { Case, findFacts } from './case.js';
import { RECORD_FILE } from './record.js';
import { Scene } from './scene.js';
import { awaitAnswers, type Step, takeStep } from './step.js';

/** Beyond its own waits, a case's sessions are kept this long for a worker that does not come back. */
const ABANDONED_SECONDS = 86_400;
const CLOSING_MS = 30_000;

async function launchSessions(scene: Scene): Promise<void> {
  const { ownersCase, sessions, take } = scene;
  const { project, model, limit, wake, grace, timeout, maxCost, isolated } = ownersCase.request;
  const left = maxCost === undefined ? null : maxCost - (costOfCase(ownersCase.facts, ownersCase.evidence) ?? 0);
  const budgetUsd = left === null ? null : left / sessions.length;
  const launch = await prepareLaunch(ownersCase.execution, project, isolated);
  await Promise.all(
    sessions.map((session) =>
      startJob(ownersCase.execution, scene.job(session), () => ({
        argv: liveCommand(launch, LIVE_NOTE, LIVE_TOOLS, { model, budgetUsd }),
        cwd: project,
        env: launch.env,
        stdin: 'inbox',
        stdout: scene.logOf(session),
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
  async advance(scene) {
    const { sessions, take } = scene;
    if (sessions.some((session) => scene.job(session).keeper() === null)) await launchSessions(scene);
    const wait = awaitAnswers(scene, scene.prompt(sessions, 'ready', READY_PROMPT));
    take.ready = wait === null;
    return wait;
  },
};

/** Begins a take. Nothing of a void one is left to wake its sessions, or to hold the lock. */
export async function startSessions(
  execution: Execution,
  { take, phase }: TakeInput,
  watch: Watch,
): Promise<Look<'done' | 'void'>> {
  const ownersCase = new Case(execution);
  const { takes } = ownersCase.facts;
  if (take === takes.length + 1 && takes.every((earlier) => earlier.void)) {
    if (take > 1) await cancelAllJobs(execution);
    takes.push({ clockOffsetMs: clockOffsetMs(), ready: false, prompts: [], plays: [], void: null });
    ownersCase.publish();
  }
  return takeStep(start, new Scene(ownersCase, take, phase), watch);
}

const lastScene = (ownersCase: Case): Scene => new Scene(ownersCase, ownersCase.facts.takes.length, 'owned-by-claude');

function recordEnd(ownersCase: Case, error: ErrorBody | null): ReturnType<Case['publish']> {
  const scene = lastScene(ownersCase);
  const exits = scene.sessions.map((session) => {
    const state = scene.job(session).state();
    return [session, state.state === 'exited' ? state.exit.status : null];
  });
  ownersCase.facts.ended ??= {
    exits: Object.fromEntries(exits),
    error: error && { code: error.code, detail: error.detail },
  };
  return ownersCase.publish();
}

/** Ends each session's input, gives them time to leave, ends what is left, and gives the verdict. */
export async function endSessions(execution: Execution, _input: object, watch: Watch): Promise<Look<null>> {
  const ownersCase = new Case(execution);
  if (ownersCase.facts.takes.flatMap(({ plays }) => plays).filter(({ asked }) => asked).length < 2) {
    throw new Error(`${execution.id} has not played both phases`);
  }
  const scene = lastScene(ownersCase);
  execution.report({ step: 'End the sessions' });
  const closedAt = scene.sessions.map((session) => {
    postMessage(scene.job(session), scene.nextMessage(session), '');
    return modifiedAt(scene.job(session).file('inbox', `${scene.nextMessage(session)}.json`)) ?? 0;
  });
  const jobs = scene.sessions.map((session) => scene.job(session));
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
export function abandonOwners(execution: Execution, error: ErrorBody): void {
  if (findFacts(execution) === null) return;
  const ownersCase = new Case(execution);
  error.record = ownersCase.file(RECORD_FILE);
  const { outcome, cost_usd } = recordEnd(ownersCase, error);
  Object.assign(error, { outcome, cost_usd });
}
