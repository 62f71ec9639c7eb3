// A recording's file: JSON Lines of a header, each conversation with its turns, and a digest of all those.
import { createHash } from 'node:crypto';
import { openSync, readSync } from 'node:fs';
import * as z from 'zod';
import { E2eError, isTransient, messageOf } from '../../domain/common/errors.js';
import { parseObject } from '../../domain/common/json.js';
import { type Conversation, conversationSchema, type Turn, turnSchema } from '../../domain/recording/conversation.js';
import { type Header, headerSchema, RECORDING_VERSION } from '../../domain/recording/recording.js';
import type { Conversations } from '../../domain/replay/player.js';
import { linesIn } from '../../system/files/lines.js';
import { isFile } from '../../system/files/paths.js';
import { replaceInPieces } from '../../system/files/replace.js';

/** In an execution's folder, and beside a trial's transcripts. */
export const RECORDING_FILE = 'recording.jsonl';

export const writeRecording = (
  file: string,
  header: Header,
  rest: AsyncIterable<{ conversation: Conversation } | Turn>,
): Promise<void> =>
  replaceInPieces(file, async (write) => {
    const hash = createHash('sha256');
    const add = (value: unknown): void => {
      const text = JSON.stringify(value);
      hash.update(text);
      write(`${text}\n`);
    };
    add(header);
    for await (const value of rest) add(value);
    add({ sha256: hash.copy().digest('hex') });
  });

export interface Recording {
  file: string;
  digest: string;
  header: Header;
  /** Each with the bytes of its turns, which are read only when they are due. */
  conversations: (Conversation & { turns: [start: number, end: number][] })[];
}

function parsed<T>(schema: z.ZodType<T>, value: unknown, line: number): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Error(`its line ${line} is wrong: ${z.prettifyError(error).replace(/\s+/g, ' ').slice(0, 300)}`);
  return data;
}

async function read(file: string, each: (turn: Turn) => void): Promise<Recording> {
  if (!isFile(file)) throw new Error('it is no file');
  const [hash, conversations] = [createHash('sha256'), [] as Recording['conversations']];
  let [header, digest, line] = [null as Header | null, null as string | null, 0];
  for await (const { text, start, end } of linesIn(file)) {
    const value = parseObject(text);
    line += 1;
    if (header === null && typeof value?.recording !== 'number')
      throw new Error('it does not begin as a recording does');
    if (header === null && Number(value?.recording) > RECORDING_VERSION)
      throw new Error(
        `it has version ${value?.recording}, and this concorde-e2e reads up to ${RECORDING_VERSION}. Upgrade this one`,
      );
    if (value === null) throw new Error(`its line ${line} is no JSON object`);
    if (digest !== null) throw new Error(`its line ${line} comes after its end`);
    if (header === null) header = parsed(headerSchema, value, line);
    else if ('sha256' in value) digest = String(value.sha256);
    else if ('conversation' in value)
      conversations.push({ ...parsed(conversationSchema, value.conversation, line), turns: [] });
    else {
      each(parsed(turnSchema, value, line));
      conversations.at(-1)?.turns.push([start, end]);
    }
    if (digest === null) hash.update(text);
  }
  if (header === null || digest === null)
    throw new Error(header ? `it is cut short after line ${line}` : 'it is empty');
  if (digest !== hash.digest('hex'))
    throw new Error('it was changed after it was written, as the digest in its last line shows');
  return { file, digest, header, conversations };
}

/** Checks all of it. `each` is given every turn. */
export const readRecording = (file: string, each: (turn: Turn) => void = () => {}): Promise<Recording> =>
  read(file, each).catch((error: unknown) => {
    if (error instanceof E2eError || isTransient(error)) throw error;
    throw new E2eError('invalid_recording', `The recording ${file} cannot be used: ${messageOf(error)}.`, { file });
  });

/** Of one that has been checked. */
export async function headerOf(file: string): Promise<Header> {
  for await (const { text } of linesIn(file)) return headerSchema.parse(JSON.parse(text));
  throw new E2eError('invalid_recording', `The recording ${file} is empty.`, { file });
}

/** The file stays open for as long as this process runs. */
export function conversationsOf({ file, conversations }: Recording): Conversations {
  const descriptor = openSync(file, 'r');
  return {
    all: conversations.map(({ turns, ...conversation }) => ({ ...conversation, turns: turns.length })),
    turn(conversation, index) {
      const [start = 0, end = 0] = conversations[conversation]?.turns[index] ?? [];
      const bytes = Buffer.allocUnsafe(end - start);
      readSync(descriptor, bytes, 0, bytes.length, start);
      return JSON.parse(bytes.toString());
    },
  };
}
