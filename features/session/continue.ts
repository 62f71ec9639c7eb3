// The request that takes a stopped session up again.

import { digestLog } from '../../adapters/claude/log.js';
import { continuationMessage, mainSessionBrief, wakeMessage } from '../../adapters/concorde/briefs.js';
import { logsOf } from '../../adapters/concorde/logs.js';
import { runStoreOf } from '../../adapters/concorde/project.js';
import { readRuns } from '../../adapters/concorde/run-store.js';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import type { Meter } from '../../domain/claude/spending.js';
import { E2eError } from '../../domain/common/errors.js';
import { textOrNull } from '../../domain/common/json.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Limits } from '../../domain/session/limits.js';
import type { Past } from '../../domain/session/session.js';
import { Execution } from '../../engine/executions/execution.js';
import { existingProject, isInside } from '../../system/files/paths.js';
import { meterOf } from './meter.js';
import { sessionPlanOf } from './plan.js';
import { logIn, openSessionFolder, type SessionRecord } from './record-file.js';

/** The execution that began a session. Null for one of the Python script's, or of another home's. */
export function originOf(home: string, id: unknown): Execution | null {
  try {
    const execution = Execution.open(home, textOrNull(id) ?? '');
    const { request } = execution.record;
    return request.command === 'session continue' ? originOf(home, request.origin) : execution;
  } catch {
    return null;
  }
}

function projectOf(directory: string, record: SessionRecord): string {
  const project = existingProject(textOrNull(record.project) ?? '');
  const holder = primaryRoot(directory);
  if (!isInside(directory, logsOf(holder)) || isInside(project, holder) || holder === primaryRoot(project))
    return project;
  throw new E2eError(
    'invalid_input',
    `${directory} lies in a copy of the project, and its session works in ${project}. Continue it there.`,
  );
}

/** The news of the runs that it left behind and that have ended since. */
function newsFor(project: string, { rounds }: SessionRecord): string[] {
  const left = rounds.at(-1)?.left_behind;
  const ended = readRuns(runStoreOf(project)).runs.filter(
    ({ id, state }) => Array.isArray(left) && left.includes(id) && state !== 'running',
  );
  return ended.length > 0
    ? [
        wakeMessage(
          ended.map(({ id }) => id),
          ended,
          0,
        ),
      ]
    : [];
}

export async function continueRequest(
  home: string,
  path: string,
  prompt: string | null,
  limits: Limits,
): Promise<{ request: RequestOf<'session continue'>; past: Past }> {
  const { directory, record } = openSessionFolder(path);
  const sessionId = textOrNull(record.session_id);
  if (!sessionId || sessionId.startsWith('-'))
    throw new E2eError(
      'no_session',
      `The session in ${directory} never began, so there is nothing to continue. Start it anew.`,
    );
  const project = projectOf(directory, record);
  const first = textOrNull(record.prompt) ?? '';
  // A session can write to its own folder, so what it is granted comes from our home, or is what `session start` grants.
  const origin = originOf(home, record.execution);
  const [brief, hides] = origin
    ? [sessionPlanOf(origin).brief('again'), sessionPlanOf(origin).hides]
    : [mainSessionBrief(first)];
  const isolated = origin ? sessionPlanOf(origin).limits.isolated : record.isolated === true;
  const rounds = record.rounds.map((round) => ({ ...round, log: logIn(directory, round) }));
  const meters: Meter[] = [];
  for (const [index, round] of record.rounds.entries())
    meters.push(meterOf(await digestLog(logIn(directory, round)), index > 0, round.exit));
  const message = [prompt ?? continuationMessage(brief.prompt), ...newsFor(project, record)].join('\n\n');
  const startedAt = textOrNull(record.started_at) ?? new Date().toISOString();
  return {
    request: {
      command: 'session continue',
      project,
      directory,
      origin: origin?.id ?? null,
      brief: { ...brief, prompt: message },
      limits: { ...limits, ...(isolated && { isolated }) },
      ...(hides && { hides }),
    },
    past: { startedAt, prompt: first, sessionId, final: textOrNull(record.final), rounds, meters },
  };
}
