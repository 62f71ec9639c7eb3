import { setTimeout as sleep } from 'node:timers/promises';
import { digestLog } from '../../adapters/claude/log.js';
import { readRuns, startedNoLaterThan } from '../../adapters/concorde/run-store.js';
import { toolOutputsOf } from '../../domain/claude/events.js';
import { E2eError } from '../../domain/common/errors.js';
import { belongsToRound, isWork, type Run, tellsEnd, whyUnsettled } from '../../domain/concorde/runs.js';
import type { Review, Session } from '../../domain/session/session.js';
import type { Execution } from '../../engine/executions/execution.js';
import { modifiedAt } from '../../system/files/paths.js';
import { cutRuns } from '../work/cut.js';
import { knownStarters, starterSpotter } from '../work/starters.js';
import { recordFile, roundJob } from './state.js';

/** Looks, and looks once more if a file could not be read: it may have been in the middle of a change. */
export async function readWithRetry<Seen extends { unreadable?: string }>(look: () => Seen): Promise<Seen> {
  const seen = look();
  return seen.unreadable ? sleep(200).then(look) : seen;
}

export function observationFailed(session: Session, file: string): E2eError {
  const detail = `${file} cannot be read, so it is unknown how the session's runs stand. Its rounds so far are kept.`;
  return new E2eError('observation_failed', detail, { file, session: recordFile(session.directory) });
}

/** The session's runs, and a file that keeps us from knowing them, if there is one. An old broken file does not. */
function observe(execution: Execution, session: Session, roundEndedAt: number): { runs: Run[]; unreadable?: string } {
  starterSpotter(execution, session.store)();
  const starters = knownStarters(execution);
  const told = new Set([...session.rounds.flatMap(({ unsettled }) => unsettled ?? []), ...cutRuns(execution)]);
  const { runs, broken } = readRuns(session.store);
  const span = { sessionStartedAt: session.startedAt, roundEndedAt };
  const own = runs.filter((run) => !told.has(run.id) && belongsToRound(run, starters[run.id] ?? 'unknown', span));
  const undated = runs.filter((run) => isWork(run) && run.startedMicros === null).map((run) => run.progressFile);
  const unreadable =
    [...broken, ...undated].find((file) => startedNoLaterThan(file) >= session.startedAt) ??
    own.find((run) => run.resultUnreadable)?.resultFile;
  return { runs: own, unreadable };
}

/** Those of the finished runs whose end a tool told the session of. */
async function endsSeen(execution: Execution, session: Session, runs: Run[]): Promise<Set<Run>> {
  const seen = new Set<Run>();
  for (const round of runs.length > 0 ? session.rounds : []) {
    const arrivals = roundJob(execution, round).arrivals();
    await digestLog(round.log, (event, end) => {
      for (const run of toolOutputsOf(event).flatMap((output) => runs.filter((run) => tellsEnd(output, run)))) {
        // An earlier listing may hold both this run's id and another run's status.
        const arrivedAt = arrivals.find((arrival) => arrival.end >= end)?.at ?? Number.POSITIVE_INFINITY;
        if (arrivedAt + 1 >= (modifiedAt(run.resultFile) ?? 0)) seen.add(run);
      }
    });
  }
  return seen;
}

/** The ids of the runs that the session must be told of after a round. */
export async function unsettledRuns(execution: Execution, session: Session, review: Review): Promise<string[]> {
  const { runs, unreadable } = await readWithRetry(() => observe(execution, session, review.endedAt));
  // After a failed round the runs are only mentioned, and the round's own failure is the finding.
  if (unreadable && review.exit === 0) throw observationFailed(session, unreadable);
  const doubtful = runs.filter((run) => whyUnsettled(run, review.endedAt, false) === 'ended_unseen');
  const seen = await endsSeen(execution, session, doubtful);
  return runs.filter((run) => whyUnsettled(run, review.endedAt, seen.has(run)) !== null).map((run) => run.id);
}
