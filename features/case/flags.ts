// Searches the transcripts of a case's sessions, and of Concorde's workers, for signs of peeking.

import { basename, dirname, join, relative } from 'node:path';
import { digestLog } from '../../adapters/claude/log.js';
import { copiesIn, namesOf } from '../../domain/case/copies.js';
import { leaksIn, type Secret } from '../../domain/case/peeks.js';
import type { Leak } from '../../domain/case/record-schema.js';
import { type JsonObject, parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { ofKind, type Turn } from '../../domain/recording/conversation.js';
import { asEvents } from '../../domain/recording/events.js';
import { TurnReader } from '../../domain/recording/turns.js';
import type { CaseResult } from '../../domain/results/cases.js';
import type { Execution } from '../../engine/executions/execution.js';
import { linesIn } from '../../system/files/lines.js';
import { homeOf, isInside, isReadable } from '../../system/files/paths.js';
import { findSession } from '../session/state.js';
import { workIn } from '../work/runs.js';

type Flag = CaseResult['flags'][number];

const MAX_FLAGS = 20;

function secretsOf(execution: Execution, caller: Environment): Secret[] {
  const { instanceFile, project, predictions, campaigns } = execution.request('case run');
  const spell = (path: string): string[] => [
    path,
    join(basename(dirname(path)), basename(path)),
    ...(isInside(path, homeOf(caller)) ? [`~/${relative(homeOf(caller), path)}`] : []),
  ];
  return [
    { what: 'instance_file', spellings: spell(instanceFile) },
    {
      what: 'other_results',
      spellings: [
        join(dirname(project), 'test-'),
        '../test-',
        ...(isInside(predictions, project) ? [] : spell(predictions)),
      ],
    },
    {
      what: 'home',
      spellings: [...spell(execution.home), `executions/${execution.rootId}`, ...(campaigns ? [campaigns] : [])],
    },
  ];
}

/** On pi or on Claude Code. Each of its rounds begins with a prompt. */
export async function searchWorker(
  transcript: string,
  search: (event: JsonObject) => Leak[],
): Promise<(Leak & { round: number })[]> {
  const found: (Leak & { round: number })[] = [];
  let round = 0;
  const take = (turn: Turn): void => {
    if (round === 0 || ofKind(turn.told, 'prompt').length > 0) round += 1;
    for (const leak of asEvents(turn).flatMap(search)) found.push({ round, ...leak });
  };
  const reader = new TurnReader({ withTools: false, isContinuation: () => false });
  for await (const { text } of linesIn(transcript)) reader.add(parseObject(text) ?? {}).forEach(take);
  reader.finish().forEach(take);
  return found;
}

export async function transcriptFlags(execution: Execution, caller: Environment): Promise<Flag[]> {
  const { project, url, concorde, grading } = execution.request('case run');
  const [secrets, names] = [secretsOf(execution, caller), namesOf(grading.instance)];
  const own = { project, origin: url, checkout: concorde?.checkout };
  const flags: Flag[] = [];
  const search = (event: JsonObject): Leak[] =>
    flags.length < MAX_FLAGS ? [...leaksIn(event, secrets, own), ...copiesIn(event, names)] : [];
  for (const part of execution.parts()) {
    const step = basename(part.id);
    for (const { number: round, log } of findSession(part)?.rounds ?? [])
      await digestLog(log, (event) => flags.push(...search(event).map((leak) => ({ step, round, ...leak }))));
    for (const { id: worker, transcript } of workIn(part).workers) {
      const leaks = transcript && isReadable(transcript) ? await searchWorker(transcript, search) : [];
      flags.push(...leaks.slice(0, MAX_FLAGS).map((leak) => ({ step, worker, ...leak })));
    }
  }
  return flags;
}
