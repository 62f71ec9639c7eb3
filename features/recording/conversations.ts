// The conversations of a command, from the session files that Claude Code and pi write by themselves.
import { sessionFiles } from '../../adapters/claude/session-files.js';
import { isContinuation } from '../../adapters/concorde/briefs.js';
import { workersOf } from '../../adapters/concorde/worker-records.js';
import { parseObject, textOrNull } from '../../domain/common/json.js';
import { redactAll } from '../../domain/common/redaction.js';
import { type Worker, workerLabel } from '../../domain/concorde/workers.js';
import { type Conversation, firstPrompt, SESSION, SUBAGENT, type Turn } from '../../domain/recording/conversation.js';
import { markOf } from '../../domain/recording/places.js';
import { isWorthKeeping, relayFor } from '../../domain/recording/relay.js';
import { TurnReader } from '../../domain/recording/turns.js';
import type { Execution } from '../../engine/executions/execution.js';
import { linesIn } from '../../system/files/lines.js';
import { findSession } from '../session/state.js';
import type { Step } from './outcome.js';
import { SCRATCH } from './places.js';

type Line = { conversation: Conversation } | Turn;

export const conversationOfWorker = (worker: Worker, step: string | null): Conversation => ({
  agent: worker.backend === 'claude' ? 'claude' : 'pi',
  role: workerLabel(worker),
  step,
});

async function* turnsIn(file: string, isWorker: boolean): AsyncGenerator<Turn> {
  const reader = new TurnReader({ withTools: isWorker, isContinuation });
  let scratch: string | undefined;
  const named = (turn: Turn): Turn =>
    redactAll(turn, (text) => (scratch ? text.replaceAll(scratch, markOf(SCRATCH)) : text));
  for await (const { text } of linesIn(file)) {
    const line = parseObject(text) ?? {};
    if (isWorker) scratch ??= /^(.+)\/work$/.exec(textOrNull(line.cwd) ?? '')?.[1];
    yield* reader.add(line).map(named);
  }
  yield* reader.finish().map(named);
}

/** One without a turn is left out. */
async function* whole(conversation: Conversation, turns: AsyncIterable<Turn>): AsyncGenerator<Line> {
  let isFirst = true;
  for await (const turn of turns) {
    if (isFirst) yield { conversation };
    isFirst = false;
    yield turn;
  }
}

async function* ofAgent(file: string): AsyncGenerator<Line> {
  const turns = turnsIn(file, false);
  const { value: first, done } = await turns.next();
  if (done) return;
  const relay = relayFor(firstPrompt(first.told));
  if (relay === null) {
    yield* [{ conversation: SUBAGENT }, first];
    return yield* turns;
  }
  const all = [first];
  for await (const turn of turns) all.push(turn);
  if (isWorthKeeping(all)) yield* [{ conversation: relay.conversation }, ...all];
}

export async function* conversationsIn(execution: Execution, steps: Step[]): AsyncGenerator<Line> {
  for (const part of execution.family()) {
    const rounds = findSession(part)?.rounds ?? [];
    for (const id of new Set(rounds.map(({ sessionId, review }) => review?.sessionId ?? sessionId))) {
      const { own, agents } = sessionFiles(id, part.environment());
      if (own === undefined && rounds.some(({ review }) => review?.sessionId === id && review.result !== null))
        throw new Error(`Claude Code has kept no file of the session ${id}`);
      if (own !== undefined) yield* whole(SESSION, turnsIn(own, false));
      for (const file of agents) yield* ofAgent(file);
    }
  }
  for (const { step, run } of steps)
    for (const worker of workersOf(run))
      if (worker.transcript) yield* whole(conversationOfWorker(worker, step), turnsIn(worker.transcript, true));
}
