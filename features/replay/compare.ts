// What `replay` answers.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { TranscriptFiles } from '../../domain/campaign/attempt.js';
import { recordedName } from '../../domain/campaign/replays.js';
import { sumKnown } from '../../domain/claude/spending.js';
import type { Answer } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import { workersCostOf } from '../../domain/concorde/workers.js';
import { verdictOfAnswer } from '../../domain/executions/verdict.js';
import { asEvents } from '../../domain/recording/events.js';
import { compareReplay, type Playback, type Replayed } from '../../domain/replay/comparison.js';
import type { Conversations } from '../../domain/replay/player.js';
import type { Replay } from '../../domain/replay/result.js';
import type { ResultOf } from '../../domain/results/index.js';
import { reviewsOf, spendingIn } from '../../domain/session/session.js';
import { briefly } from '../../domain/verdicts/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { linesIn } from '../../system/files/lines.js';
import { replaceInPieces } from '../../system/files/replace.js';
import { RECORDED_TRANSCRIPTS } from '../evidence/evidence.js';
import { conversationsOf, readRecording } from '../recording/file.js';
import { outcomeOf } from '../recording/outcome.js';
import { findStart, namerFor, recordingProblem } from '../recording/record.js';
import { findSession } from '../session/state.js';
import { cutRuns } from '../work/cut.js';
import { workIn } from '../work/runs.js';
import { confinementOf, filesIn, layoutOf, playedFile } from './layout.js';
import type { Played } from './recorded-model.js';

async function playbackOf(replay: Execution, recorded: Conversations): Promise<Playback> {
  const files = filesIn(confinementOf(replay));
  const conversations = recorded.all.map((one) => ({ ...one, played: 0, wasReplaced: false }));
  const told: Playback['told'] = [];
  for await (const { text } of linesIn(files.log)) {
    const line: Played = JSON.parse(text);
    if ('kind' in line) told.push(line);
    else {
      const { conversation, ...news } = line;
      Object.assign(conversations[conversation] ?? {}, news);
    }
  }
  return { conversations, told, stop: readRecord(files.stop) };
}

async function replayedBy(test: Execution, answer: Answer): Promise<Replayed> {
  const start = findStart(test);
  if (start === null)
    throw new E2eError('unexpected_error', `The replay cannot be compared: ${recordingProblem(test)}.`);
  const { outcome, steps, changedAt } = await outcomeOf(test, answer, start, namerFor(test, start));
  const spans = steps.map(({ step, run: { id, startedMicros, finishedAt } }) => ({
    ...{ step, from: (startedMicros ?? 0) / 1000, to: finishedAt ?? Date.now() },
    wasCut: cutRuns(test).includes(id),
  }));
  return { outcome, spans, changedAt, isLive: test.confinement === null };
}

/** Concorde's installation has failed, so nothing else ran. */
function unprepared(answer: Answer): Replayed {
  const { status, cause, detail } = verdictOfAnswer('prepare', answer);
  const steps = [{ step: 'prepare', status, result: detail }];
  const spans = [{ step: 'prepare', from: -1, to: -1, wasCut: false }];
  return {
    outcome: { verdict: { status, cause, detail }, checks: [], steps, products: {} },
    spans,
    changedAt: new Map(),
    isLive: false,
  };
}

const MAX_SHOWN = 5;

/** Those that a difference is in, for `logs` and the report to show beside the replay's own. */
async function keepRecordedTranscripts(
  replay: Execution,
  recorded: Conversations,
  { differences, stopped_at }: Replay,
): Promise<void> {
  const places = [...differences, ...(stopped_at ? [stopped_at] : [])];
  const shown = [...recorded.all.entries()].filter(([, { role }]) =>
    places.some(({ conversation }) => conversation === role),
  );
  const transcripts: TranscriptFiles[] = [];
  mkdirSync(replay.file('recorded'), { recursive: true });
  for (const [index, { role, turns }] of shown.slice(0, MAX_SHOWN)) {
    const file = join(replay.file('recorded'), `${index + 1}.jsonl`);
    await replaceInPieces(file, async (write) => {
      for (let turn = 0; turn < turns; turn += 1)
        for (const event of asEvents(recorded.turn(index, turn))) write(`${JSON.stringify(event)}\n`);
    });
    transcripts.push({ name: recordedName(role), logs: [{ file, message: null }] });
  }
  writeRecord(replay.file(RECORDED_TRANSCRIPTS), transcripts);
}

export async function compareWithRecording(replay: Execution): Promise<Answer> {
  const recording = await readRecording(playedFile(replay));
  const [{ header }, recorded, test] = [recording, conversationsOf(recording), replay.part('test')];
  const last = (test ?? replay.part('prepare')) as Execution;
  const answer = last.result()?.answer as Answer;
  const compared = compareReplay(
    header.outcome,
    test ? await replayedBy(test, answer) : unprepared(answer),
    await playbackOf(replay, recorded),
  );
  const { rootCause } = verdictOfAnswer(last.record.request.command, answer);
  const sessions = replay.family().flatMap((part) => findSession(part) ?? []);
  const version = sessions.flatMap(reviewsOf).find(({ used }) => used?.version)?.used?.version;
  const isOtherVersion =
    compared.replay !== 'same' && version && header.claude.version && version !== header.claude.version;
  const { replay: word, verdict, ...rest } = compared;
  const value: ResultOf<'replay'> = {
    ...{ replay: word, verdict, recorded_verdict: header.outcome.verdict.status, ...rest },
    ...{ project: layoutOf(replay, header).project, recording: replay.request('replay').file },
    root_cause: rootCause && (compared.stopped_at === null || compared.live) ? briefly(rootCause) : null,
    recorded_detail: header.outcome.verdict.detail,
    warnings: isOtherVersion
      ? [
          `It was recorded with Claude Code ${header.claude.version}, and this is ${version}, whose tools may word things otherwise.`,
        ]
      : [],
    cost_usd: compared.live ? sumKnown(sessions.map((session) => spendingIn(session).total.cost_usd)) : 0,
    workers_cost_usd: compared.live ? workersCostOf(workIn(replay).workers) : 0,
  };
  await keepRecordedTranscripts(replay, recorded, value);
  return { value, outcome: value.replay };
}
