// An attempt from a folder's files alone, as for one of the Python script's or of another home's.

import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { ADOPTION_TASK } from '../../adapters/concorde/project.js';
import { runsOfTask } from '../../adapters/concorde/run-store.js';
import { workOf } from '../../adapters/concorde/work.js';
import { taskWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import type { Attempt, TranscriptFiles } from '../../domain/campaign/attempt.js';
import { amountOf, sumKnown } from '../../domain/claude/spending.js';
import type { Answer } from '../../domain/common/answer.js';
import { type JsonObject, parseObject, textOrNull } from '../../domain/common/json.js';
import { workRecord } from '../../domain/concorde/work.js';
import type { Command } from '../../domain/executions/request.js';
import { verdictOfAnswer } from '../../domain/executions/verdict.js';
import { factsSchema } from '../../domain/owners/facts.js';
import { phasesOf } from '../../domain/owners/phases.js';
import { accountOf } from '../../domain/verdicts/account.js';
import { readIntact, readText } from '../../system/files/json.js';
import { exists, namesIn } from '../../system/files/paths.js';
import { EVALUATION } from '../dogfood/directory.js';
import { workerEvidence } from '../evidence/evidence.js';
import { runOutputs } from '../evidence/outputs.js';
import { runSpans } from '../evidence/steps.js';
import { evidenceIn, FACTS_FILE, RECORD_FILE } from '../owners/record.js';
import { logIn, openSessionFolder } from '../session/record-file.js';
import { runLog } from '../work/baseline.js';

/** A single command is reported as a trial's attempt. */
export const SINGLE = { version: 1, trial: 1, attempt: 1, arm: '', repeat: 1 } as const;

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
  const facts = command === 'owners' ? readIntact(join(directory, FACTS_FILE), factsSchema) : null;
  const phases = facts ? phasesOf(facts, evidenceIn(directory)) : [];
  times.push(...phases.flatMap(({ from, to }) => [from, to]));
  return {
    ...{ ...SINGLE, test: command, host: hostname(), directory, ...verdictOfAnswer(command, answer) },
    ...{ startedAt: times.at(0) ?? 0, endedAt: times.at(-1) ?? 0, timeline: ofWorkers.timeline, phases, workers },
    transcripts: [...transcripts, ...ofWorkers.transcripts],
    costUsd: sumKnown(sessions.map(({ record }) => record.cost_usd)) ?? amountOf(value.cost_usd),
    isCostComplete: sessions.every(({ record }) => record.cost_complete === true),
    workersCostUsd: sumKnown(sessions.map(({ record }) => record.workers_cost_usd)),
  };
}

const recordIn = (directory: string, name: string): JsonObject | null =>
  parseObject(readText(join(directory, name)) ?? '');

/** Of a session, an owners case or an evaluated scenario. Null for any other folder. */
export function keptAttempt(directory: string): Attempt | null {
  const [session, owners, evaluation] = ['session.json', RECORD_FILE, EVALUATION].map((name) =>
    recordIn(directory, name),
  );
  if (session) return directoryAttempt(directory, 'session start', session, [directory]);
  if (owners) return directoryAttempt(directory, 'owners', owners, []);
  const sessions = namesIn(join(directory, 'sessions'))
    .sort()
    .map((name) => join(directory, 'sessions', name))
    .filter((folder) => exists(join(folder, 'session.json')));
  return evaluation ? directoryAttempt(directory, 'dogfood evaluate', evaluation, sessions) : null;
}

/** By the last workflow result that Concorde saved in a project. Null if there is none. */
export function savedWorkflowAttempt(project: string): Attempt | null {
  const saved = taskWorkflowRecord(project, ADOPTION_TASK).reports.at(-1);
  if (saved === undefined) return null;
  const runs = runsOfTask(project, ADOPTION_TASK);
  const work = workRecord(workOf(runs));
  const value = { ...parseObject(readText(saved) ?? ''), ...work };
  const folder = runLog({ project, task: ADOPTION_TASK, via: 'claude' });
  const own = directoryAttempt(project, 'run', value, exists(join(folder, 'session.json')) ? [folder] : []);
  const [spans, ofWorkers] = [runSpans(runs, 0), workerEvidence(work.workers)];
  return {
    ...own,
    ...verdictOfAnswer('run', { value, outcome: '' }),
    ...{ startedAt: own.startedAt || (spans[0]?.from ?? 0), endedAt: Math.max(own.endedAt, spans.at(-1)?.to ?? 0) },
    ...{ workers: work.workers, workersCostUsd: work.workers_cost_usd, outputs: runOutputs(runs) },
    timeline: [...spans, ...ofWorkers.timeline],
    transcripts: [...own.transcripts.filter(({ worker }) => worker === undefined), ...ofWorkers.transcripts],
  };
}
