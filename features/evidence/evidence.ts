// What an execution and its parts leave for a report: its cost, its workers, its timeline and its transcripts.

import { basename, join } from 'node:path';
import { unlessDamaged, workOf } from '../../adapters/concorde/work.js';
import type { Attempt, Span, TranscriptFiles } from '../../domain/campaign/attempt.js';
import { sumKnown } from '../../domain/claude/spending.js';
import { sumTokens, type Worker, workerLabel, workersCostOf } from '../../domain/concorde/workers.js';
import { logName } from '../../domain/owners/judge.js';
import { costOfCase, digestOf } from '../../domain/owners/outcome.js';
import { phasesOf } from '../../domain/owners/phases.js';
import { replaySchema } from '../../domain/replay/result.js';
import { type Round, reviewsOf, type Session, spendingIn } from '../../domain/session/session.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readIntact, readText } from '../../system/files/json.js';
import { namesIn } from '../../system/files/paths.js';
import { findFacts } from '../owners/case.js';
import { evidenceIn } from '../owners/record.js';
import { sessionPlanOf } from '../session/plan.js';
import { findSession, roundJob } from '../session/state.js';
import { placeNow } from '../work/baseline.js';
import { runsIn } from '../work/runs.js';
import { outputsOf, runOutputs } from './outputs.js';
import { gradedIn, partsOf, runSpans } from './steps.js';

type SessionEvidence = Pick<
  Attempt,
  'costUsd' | 'isCostComplete' | 'tokens' | 'didWork' | 'timeline' | 'phases' | 'transcripts'
>;

export interface Evidence extends SessionEvidence, Pick<Attempt, 'parts' | 'outputs' | 'graded' | 'replay'> {
  workers: Worker[];
  workersCostUsd: number | null;
}

const MAX_MESSAGE_LENGTH = 100_000;

function roundSpans(
  { number, review }: Round,
  previous: Round | undefined,
  name: string,
  costUsd: number | null,
): Span[] {
  if (review === null) return [];
  const from = review.endedAt - review.seconds * 1000;
  const round: Span = {
    kind: 'round',
    label: `${name}, round ${number}`,
    from,
    to: review.endedAt,
    isGood: review.outcome?.status === 'completed',
    costUsd,
  };
  return previous?.wake
    ? [{ kind: 'wake', label: `woken for ${previous.unsettled?.join(', ')}`, from, to: from, isGood: true }, round]
    : [round];
}

function sessionEvidence(execution: Execution, session: Session): SessionEvidence {
  const name = sessionPlanOf(execution).title;
  const { total, complete, rounds: spent } = spendingIn(session);
  const directory = placeNow(session.directory, execution.record.createdAt);
  const earlier = (session.past?.rounds ?? []).map(({ log }, index) => ({
    file: join(directory, basename(String(log))),
    message: index === 0 ? (session.past?.prompt ?? null) : null,
  }));
  const logs = session.rounds.map((round) => ({
    file: join(directory, basename(round.log)),
    message: readText(roundJob(execution, round).file('stdin'))?.slice(0, MAX_MESSAGE_LENGTH) ?? null,
  }));
  return {
    costUsd: total.cost_usd,
    isCostComplete: complete,
    tokens: total.tokens,
    didWork: reviewsOf(session).some(({ actions }) => actions > 0),
    timeline: session.rounds.flatMap((round, index) =>
      roundSpans(round, session.rounds[index - 1], name, spent[earlier.length + index]?.cost_usd ?? null),
    ),
    transcripts: [{ name, logs: [...earlier, ...logs] }],
  };
}

function ownEvidence(execution: Execution): SessionEvidence | [] {
  const session = findSession(execution);
  if (session) return sessionEvidence(execution, session);
  const facts = findFacts(execution);
  // Claude Code has run, and the record of that is gone.
  if (facts === null)
    return namesIn(execution.file('jobs')).some((name) => /^(round|claude)-\d/.test(name)) ? UNKNOWN : [];
  const events = evidenceIn(facts.directory);
  const transcripts = facts.sessions.map(
    (name): TranscriptFiles => ({ name, logs: [{ file: join(facts.directory, logName(name)), message: null }] }),
  );
  const isCostComplete = facts.ended?.error === null && facts.takes.length === 1;
  const didWork = facts.sessions.some((name) => digestOf(events.eventsOf(name)).actions > 0);
  return {
    costUsd: costOfCase(facts, events),
    isCostComplete,
    didWork,
    timeline: [],
    phases: phasesOf(facts, events),
    transcripts,
  };
}

function workerSpan(worker: Worker, endedAt: number): Span | [] {
  const from = Date.parse(worker.started_at ?? '');
  if (Number.isNaN(from)) return [];
  const to = Date.parse(worker.ended_at ?? '') || Math.max(from, endedAt);
  return {
    kind: 'worker',
    id: worker.id,
    label: `${workerLabel(worker)}: ${worker.status}`,
    from,
    to,
    isGood: worker.status === 'ok',
  };
}

/** The span of a worker that never ended lasts until `endedAt`, if that is given. */
export const workerEvidence = (workers: Worker[], endedAt = 0): Pick<Evidence, 'timeline' | 'transcripts'> => ({
  timeline: workers.flatMap((worker) => workerSpan(worker, endedAt)),
  transcripts: workers.flatMap((worker) =>
    worker.transcript === null
      ? []
      : { name: workerLabel(worker), worker: worker.id, logs: [{ file: worker.transcript, message: null }] },
  ),
});

/** In a replay's folder: the recorded conversations that it differs from. */
export const RECORDED_TRANSCRIPTS = 'recorded.json';

function replayIn(family: Execution[]): { replay?: Attempt['replay']; recorded: TranscriptFiles[] } {
  const own = family.find(({ record }) => record.request.command === 'replay');
  const answer = own && unlessDamaged(() => own.result()?.answer, undefined);
  const replay = answer && 'value' in answer ? replaySchema.safeParse(answer.value).data : undefined;
  const recorded: TranscriptFiles[] = (own && readIntact(own.file(RECORDED_TRANSCRIPTS))) || [];
  return { replay, recorded: recorded.map((files) => ({ ...files, isRecorded: true })) };
}

const UNKNOWN: SessionEvidence = { costUsd: null, isCostComplete: false, timeline: [], transcripts: [] };

export function evidenceOf(execution: Execution, endedAt: number): Evidence {
  const all = execution.family();
  const hasUnreadable = all.some((one) => one.parts().length < namesIn(one.file('parts')).length);
  const parts = [
    ...all.flatMap((one) => unlessDamaged(() => ownEvidence(one), UNKNOWN)),
    ...(hasUnreadable ? [UNKNOWN] : []),
  ];
  const runs = unlessDamaged(() => runsIn(execution), []);
  const workers = execution.redact(workOf(runs).workers);
  const agents = [...parts, workerEvidence(workers, endedAt)];
  const { replay, recorded } = replayIn(all);
  const isFree = all.some(({ record }) => record.request.command === 'replay' && !record.request.thenLive);
  return {
    costUsd: isFree ? 0 : sumKnown(parts.map(({ costUsd }) => costUsd)),
    isCostComplete: isFree || parts.every(({ isCostComplete }) => isCostComplete),
    tokens: sumTokens(parts.map(({ tokens }) => tokens ?? null)),
    didWork: parts.some(({ didWork }) => didWork),
    workers,
    workersCostUsd: workersCostOf(workers),
    timeline: [...agents.flatMap(({ timeline }) => timeline), ...runSpans(runs, endedAt)].sort(
      (a, b) => a.from - b.from,
    ),
    parts: partsOf(execution, endedAt),
    phases: parts.flatMap(({ phases }) => phases ?? []),
    // The recorded ones appear only at the end, and `logs --follow` knows a session by its place.
    transcripts: [...agents.flatMap(({ transcripts }) => transcripts), ...recorded],
    outputs: [...all.flatMap((one) => unlessDamaged(() => outputsOf(one), [])), ...runOutputs(runs)],
    graded: gradedIn(all),
    ...(replay && { replay }),
  };
}
