// A session's folder as we, or the Python script, left it.
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { readRecord } from '../../system/files/json.js';
import { realPath } from '../../system/files/paths.js';

const recordSchema = z.looseObject({ rounds: z.array(z.looseObject({ log: z.string() })) });
export type SessionRecord = z.infer<typeof recordSchema>;

export function openSessionFolder(path: string): { directory: string; record: SessionRecord } {
  const named = realPath(path);
  const directory = basename(named) === 'session.json' ? dirname(named) : named;
  const file = join(directory, 'session.json');
  let why = `${file} does not exist.`;
  try {
    // Parsing by the schema would put its fields first, so the record is only checked by it.
    const record = readRecord<SessionRecord>(file);
    if (recordSchema.safeParse(record).success) return { directory, record: record as SessionRecord };
    if (record !== null) why = `${file} lists no rounds with their logs.`;
  } catch (error) {
    why = messageOf(error);
  }
  throw new E2eError(
    'no_session',
    `${why} Give the folder of a session, which holds session.json and the rounds' logs.`,
  );
}

/** The log beside the record is the right one, also after the folder was moved and another took its place. */
export const logIn = (directory: string, round: { log: string }): string => join(directory, basename(round.log));
