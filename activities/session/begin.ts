import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import {
  latestSessionId,
  pastSchema,
  type Round,
  roundsBefore,
  type Session,
  wasInterrupted,
} from '../../domain/session.js';
import { folderStamp } from '../../domain/time.js';
import { inheritedFrom } from '../claude/user-config.js';
import { continuationMessage } from '../concorde/briefs.js';
import { freshFolder, logsOf } from '../concorde/logs.js';
import { storeOf } from '../concorde/project.js';
import type { Execution } from '../executions/execution.js';
import { readRecord } from '../files/json.js';
import { hideGradeLogs } from '../grade/log.js';
import { runLog } from '../run/baseline.js';
import { PAST_FILE } from './continue.js';
import { briefOf, sessionRequest } from './state.js';

export function newSession(execution: Execution): Session {
  const request = sessionRequest(execution);
  hideGradeLogs(request.project);
  const startedAt = Date.now();
  const inherited = request.limits.isolated ? null : inheritedFrom(execution.environment());
  if (request.command === 'session continue') {
    const { project: cwd, directory } = request;
    const past = pastSchema.parse(readRecord(execution.file(PAST_FILE)));
    return {
      cwd,
      directory,
      store: storeOf(cwd),
      startedAt: Date.parse(past.startedAt),
      rounds: [],
      ended: null,
      inherited,
      past,
    };
  }
  const cwd = request.command === 'run' ? request.worktree : request.project;
  const keptIn = request.command === 'dogfood run' ? request.directory : logsOf(request.project);
  const directory =
    request.command === 'run' ? runLog(request) : freshFolder(keptIn, 'sessions', folderStamp(startedAt));
  return { cwd, directory, store: storeOf(cwd), startedAt, rounds: [], ended: null, inherited };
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
    briefOf(execution, earlier.length > 0 ? 'again' : 'first').prompt;
  return round.resumes && wasInterrupted(earlier.at(-1)?.review) ? continuationMessage(message) : message;
}
