// What `report` is given: a campaign, an execution, or a directory that a command left.

import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import type { Attempt, TranscriptFiles } from '../../domain/campaign/attempt.js';
import { STILL_RUNNING } from '../../domain/campaign/no-result.js';
import { amountOf, sumKnown } from '../../domain/claude/spending.js';
import type { Answer } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import { type JsonObject, parseObject, textOrNull } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { EXECUTION_ID } from '../../domain/executions/execution.js';
import type { Command } from '../../domain/executions/request.js';
import { verdictOfAnswer } from '../../domain/executions/verdict.js';
import { accountOf } from '../../domain/verdicts/account.js';
import { Execution } from '../../engine/executions/execution.js';
import type { ReportInput } from '../../report/model.js';
import { readText } from '../../system/files/json.js';
import { exists, namesIn, realPath } from '../../system/files/paths.js';
import { findCampaign } from '../campaign/find.js';
import { readCampaign } from '../campaign/summary.js';
import { EVALUATION } from '../dogfood/directory.js';
import { evidenceOf, workerEvidence } from '../evidence/evidence.js';
import { RECORD_FILE } from '../owners/record.js';
import { logIn, openSessionFolder } from '../session/record-file.js';

const SINGLE = { version: 1, trial: 1, attempt: 1, arm: '', repeat: 1 } as const;

function executionAttempt(execution: Execution): Attempt {
  const { request, createdAt } = execution.record;
  const result = execution.result();
  const endedAt = result?.endedAt ?? Date.now();
  const verdict = result ? verdictOfAnswer(request.command, result.answer) : STILL_RUNNING;
  const place = { host: hostname(), directory: execution.project };
  return {
    ...SINGLE,
    test: request.command,
    ...place,
    ...verdict,
    startedAt: createdAt,
    endedAt,
    ...evidenceOf(execution, endedAt),
  };
}

/** From its files alone, as for a directory of the Python script's or of another home's. */
function directoryAttempt(directory: string, command: Command, value: JsonObject, folders: string[]): Attempt {
  const sessions = folders.map(openSessionFolder);
  const live = command === 'owners' ? namesIn(directory).filter((name) => name.endsWith('.jsonl')) : [];
  const transcripts: TranscriptFiles[] = [
    ...sessions.map(({ directory: folder, record }) => ({
      name: basename(folder),
      logs: record.rounds.map((round, index) => ({
        file: logIn(folder, round),
        message: index === 0 ? textOrNull(record.prompt) : null,
      })),
    })),
    ...live.map((name) => ({ name: basename(name, '.jsonl'), logs: [{ file: join(directory, name), message: null }] })),
  ];
  const times = sessions
    .flatMap(({ record }) => [record.started_at, record.ended_at])
    .map((time) => Date.parse(String(time)))
    .filter(Boolean);
  const outcome = {
    status: value.end === 'idle' ? 'completed' : 'failed',
    cause: String(value.end),
    detail: `It ended as "${value.end}".`,
  };
  // An evaluation's own file says nothing of the session that it judges.
  const { outcome: held, failed_runs } = sessions.at(-1)?.record ?? ({} as JsonObject);
  const workers = sessions.flatMap(({ record }) => accountOf({ value: record, outcome: '' }).workers);
  const answer: Answer = {
    value: {
      failed_runs,
      ...value,
      workers,
      directory,
      outcome: value.outcome ?? (command === 'session start' ? outcome : held),
    },
    outcome: '',
  };
  const ofWorkers = workerEvidence(workers);
  return {
    ...{ ...SINGLE, test: command, host: hostname(), directory, ...verdictOfAnswer(command, answer) },
    ...{ startedAt: times.at(0) ?? 0, endedAt: times.at(-1) ?? 0, timeline: ofWorkers.timeline, workers },
    transcripts: [...transcripts, ...ofWorkers.transcripts],
    costUsd: sumKnown(sessions.map(({ record }) => record.cost_usd)) ?? amountOf(value.cost_usd),
    isCostComplete: sessions.every(({ record }) => record.cost_complete === true),
    workersCostUsd: sumKnown(sessions.map(({ record }) => record.workers_cost_usd)),
  };
}

function attemptIn(home: string, directory: string): Attempt {
  const read = (name: string): JsonObject | null => parseObject(readText(join(directory, name)) ?? '');
  const [session, owners, evaluation] = [read('session.json'), read(RECORD_FILE), read(EVALUATION)];
  const ids = Execution.allIds(home);
  const own = textOrNull((session ?? owners)?.execution);
  const execution = own !== null && ids.includes(own) ? Execution.open(home, own) : null;
  const attempt = execution && executionAttempt(execution);
  // A folder that was moved is still whole, while the execution names its old place.
  if (
    attempt?.transcripts.every(
      ({ worker, logs }) => worker || logs.every(({ file }) => file.startsWith(`${directory}/`)),
    )
  )
    return attempt;
  if (session) return directoryAttempt(directory, 'session start', session, [directory]);
  if (owners) return directoryAttempt(directory, 'owners', owners, []);
  const sessions = namesIn(join(directory, 'sessions'))
    .sort()
    .map((name) => join(directory, 'sessions', name));
  if (evaluation)
    return directoryAttempt(
      directory,
      'dogfood evaluate',
      evaluation,
      sessions.filter((folder) => exists(join(folder, 'session.json'))),
    );
  const latest = Execution.readable(home, ids)
    .filter(({ project }) => project === directory)
    .sort((a, b) => a.record.createdAt - b.record.createdAt)
    .at(-1);
  if (latest) return executionAttempt(latest);
  const kinds =
    'the id of an execution, or the directory of a campaign, a session, an owners case, an evaluated scenario or a project';
  throw new E2eError('no_execution', `There is nothing to report of ${directory}. Give ${kinds}.`);
}

export function reportSubject(home: string, name: string, environment: Environment): ReportInput {
  const campaign = findCampaign(home, name, environment);
  if (campaign === null) {
    const attempt = EXECUTION_ID.test(name)
      ? executionAttempt(Execution.open(home, name))
      : attemptIn(home, realPath(name));
    return {
      title: `${attempt.test}: ${basename(name)}`,
      notice: environment.CONCORDE_E2E_NOTICE || null,
      summary: null,
      attempts: [attempt],
    };
  }
  const { summary, attempts } = readCampaign(campaign);
  for (const log of attempts.flatMap(({ transcripts }) => transcripts).flatMap(({ logs }) => logs))
    log.file = campaign.file(log.file);
  for (const worker of attempts.flatMap(({ workers }) => workers ?? []))
    worker.transcript &&= campaign.file(worker.transcript);
  return { title: summary.name, notice: summary.notice, summary, attempts };
}
