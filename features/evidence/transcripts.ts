// Reads a transcript's logs. One that cannot be read becomes a note in the transcript.

import { statSync } from 'node:fs';
import { digestLog } from '../../adapters/claude/log.js';
import type { TranscriptFiles } from '../../domain/campaign/attempt.js';
import { RoundDigest } from '../../domain/claude/round-digest.js';
import { carriesTotals, type Meter, spendingOf } from '../../domain/claude/spending.js';
import { E2eError, errnoOf, messageOf } from '../../domain/common/errors.js';
import { isObject, type JsonObject, parseObject } from '../../domain/common/json.js';
import type { Redactor } from '../../domain/common/secrets.js';
import { isError } from '../../domain/transcripts/entry-text.js';
import {
  type Conversation,
  type Entry,
  entriesOf,
  problemEntry,
  promptEntry,
  unwrap,
} from '../../domain/transcripts/transcript.js';
import { WorkerSession } from '../../domain/transcripts/worker-session.js';
import { isReadable, readTail } from '../../system/files/paths.js';

type Sink = (entry: Entry) => void;

async function readLog(
  file: string,
  redact: Redactor,
  entriesIn: (line: JsonObject) => Entry[],
  each: Sink,
): Promise<void> {
  try {
    if (statSync(file).isFile()) {
      await digestLog(
        file,
        (line) => {
          for (const entry of entriesIn(line)) each(entry);
        },
        redact,
      );
    } else each(problemEntry(`The log ${file} is not a file.`));
  } catch (error) {
    if (error instanceof E2eError) throw error;
    const problem =
      errnoOf(error) === 'ENOENT' ? 'is missing' : `cannot be read (${errnoOf(error) ?? messageOf(error)})`;
    each(problemEntry(`The log ${file} ${problem}.`));
  }
}

async function readStream(file: string, redact: Redactor, each: Sink): Promise<RoundDigest> {
  // The reader's own digest does not look inside a live session's lines.
  const digest = new RoundDigest();
  const entriesIn = (line: JsonObject): Entry[] => {
    const { event, at } = unwrap(line);
    digest.add(event);
    return entriesOf(event, at);
  };
  await readLog(file, redact, entriesIn, each);
  if (digest.inTurn) each(problemEntry('The log ends in the middle of a turn.'));
  return digest;
}

async function readSession({ logs }: TranscriptFiles, redact: Redactor, each: Sink): Promise<Conversation> {
  const meters: Meter[] = [];
  let sessionId: string | null = null;
  let version: string | null = null;
  for (const { file, message } of logs) {
    if (message !== null) each(promptEntry(redact(message)));
    const digest = await readStream(file, redact, each);
    sessionId = digest.sessionId ?? sessionId;
    version = digest.version ?? version;
    meters.push({ totals: digest.totals, carried: carriesTotals(digest.version), final: !digest.inTurn, saved: true });
  }
  return { agent: 'claude-code', sessionId, version, spending: spendingOf(meters) };
}

async function readWorker({ logs }: TranscriptFiles, redact: Redactor, each: Sink): Promise<Conversation> {
  const session = new WorkerSession();
  for (const { file } of logs) await readLog(file, redact, (line) => session.add(line), each);
  return session.conversation;
}

export const readTranscript = (files: TranscriptFiles, redact: Redactor, each: Sink): Promise<Conversation> =>
  (files.worker === undefined ? readSession : readWorker)(files, redact, each);

/** Turns each line of one transcript's logs into its entries. */
export function entryReader({ worker }: TranscriptFiles): (line: JsonObject) => Entry[] {
  const session = new WorkerSession();
  return (line) => {
    const { event, at } = unwrap(line);
    return worker === undefined ? entriesOf(event, at) : session.add(line);
  };
}

const TAIL_BYTES = 1 << 20;

/** From the end of its last log alone, so that the size of that does not matter. */
export function lastEntries(files: TranscriptFiles, count: number): Entry[] {
  const file = files.logs.findLast((log) => isReadable(log.file))?.file;
  const lines = file === undefined ? [] : readTail(file, TAIL_BYTES).split('\n');
  const entries = lines.map(parseObject).filter(isObject).flatMap(entryReader(files));
  return entries.filter((entry) => isError(entry) || !['note', 'end', 'thinking'].includes(entry.kind)).slice(-count);
}
