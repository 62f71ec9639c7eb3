import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { inheritedFrom } from '../../adapters/claude/user-config.js';
import { continuationMessage } from '../../adapters/concorde/briefs.js';
import { hideGradeLogs } from '../../adapters/concorde/logs.js';
import { runStoreOf } from '../../adapters/concorde/project.js';
import {
  latestSessionId,
  pastSchema,
  type Round,
  roundsBefore,
  type Session,
  wasInterrupted,
} from '../../domain/session/session.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord } from '../../system/files/json.js';
import { sessionPlanOf } from './plan.js';

export function newSession(execution: Execution): Session {
  const { project, cwd, limits, directory } = sessionPlanOf(execution);
  hideGradeLogs(project);
  const past = readRecord(execution.file(PAST_FILE), pastSchema);
  const startedAt = past ? Date.parse(past.startedAt) : Date.now();
  const inherited = limits.isolated ? null : inheritedFrom(execution.environment());
  return {
    cwd,
    directory: directory(startedAt),
    store: runStoreOf(cwd),
    startedAt,
    rounds: [],
    ended: null,
    inherited,
    ...(past && { past }),
  };
}

/** The id is chosen before the first process starts, so that a session can be resumed even if none of its output was kept. */
export function nextRound(session: Session): Round {
  const previous = session.rounds.at(-1);
  const number = (session.past?.rounds.length ?? 0) + session.rounds.length + 1;
  const resumes = number > 1 && previous?.review?.lost !== 'conversation';
  const named =
    previous?.review?.sessionId ?? (wasInterrupted(previous?.review) ? previous?.sessionId : latestSessionId(session));
  const sessionId = (resumes && named) || randomUUID();
  const log = join(session.directory, `round-${number}.jsonl`);
  return { number, log, sessionId, resumes, review: null, unsettled: null, wake: null };
}

/** The prompt, the news of the runs that were waited for, or whichever of the two an interrupted round was working on. */
export function messageFor(execution: Execution, session: Session, round: Round): string {
  const earlier = roundsBefore(session, round);
  const message =
    earlier.findLast(({ wake }) => wake !== null)?.wake ??
    sessionPlanOf(execution).brief(earlier.length > 0 ? 'again' : 'first').prompt;
  return round.resumes && wasInterrupted(earlier.at(-1)?.review) ? continuationMessage(message) : message;
}

/** In the folder of `session continue`: what the session had done before. */
export const PAST_FILE = 'past.json';
