// A session's record with what each round's log holds. It is written as it is read, since a log may be larger than our memory.

import { existsSync } from 'node:fs';
import { digestLog } from '../../adapters/claude/log.js';
import { actionsOf, textsOf } from '../../domain/claude/events.js';
import type { JsonObject } from '../../domain/common/json.js';
import type { Redactor } from '../../domain/common/secrets.js';
import { redactJson } from '../../domain/common/secrets.js';
import { logIn, openSessionFolder, type SessionRecord } from './record-file.js';

export type Write = (text: string) => Promise<unknown> | undefined;

/** Beyond this many characters of actions, the log is read a second time for them. */
const MAX_HELD = 8e6;

const indented = (value: unknown, depth: number): string =>
  JSON.stringify(value, null, 2).replaceAll('\n', `\n${'  '.repeat(depth)}`);

const fieldsOf = (object: JsonObject, depth: number): string[] =>
  Object.entries(object).map(
    ([name, value]) => `\n${'  '.repeat(depth)}${JSON.stringify(name)}: ${indented(value, depth)}`,
  );

/** Turns the items of a round's list into text, batch by batch. */
function lister(): (items: unknown[]) => string {
  let count = 0;
  return (items) => items.map((item) => `${count++ > 0 ? ',' : ''}\n        ${indented(item, 4)}`).join('');
}

async function showRound(
  directory: string,
  round: SessionRecord['rounds'][number],
  write: Write,
  redact: Redactor,
): Promise<void> {
  const log = logIn(directory, round);
  const { actions: _count, ...rest } = round;
  const [listTexts, listActions] = [lister(), lister()];
  let held: string | null = '';
  await write('\n    {\n      "texts": [');
  const { sessionId, result } = await digestLog(
    log,
    (event) => {
      if (event.type !== 'assistant') return undefined;
      if (held !== null) held = held.length > MAX_HELD ? null : held + listActions(actionsOf(event));
      return write(listTexts(textsOf(event)));
    },
    redact,
  );
  await write(`\n      ],\n      "actions": [${held ?? ''}`);
  const listAgain = lister();
  if (held === null) await digestLog(log, (event) => write(listAgain(actionsOf(event))), redact);
  const read = existsSync(log) ? { log, result } : { log_missing: true };
  await write(`\n      ],${fieldsOf({ ...rest, ...read, session_id: sessionId }, 3).join(',')}\n    }`);
}

/** Refuses at once, and returns what writes the JSON. It works on a running session too. */
export function showSession(path: string, redact: Redactor): (write: Write) => Promise<void> {
  const { directory, record } = openSessionFolder(path);
  const { rounds, ...rest } = {
    ...redactJson(record, redact),
    ...(typeof record.prompt === 'string' && { prompt: redact(record.prompt) }),
  };
  const head = fieldsOf({ ...rest, ...('directory' in record && { directory }) }, 1);
  return async (write) => {
    await write(`{${[...head, '\n  "rounds": ['].join(',')}`);
    for (const [index, round] of rounds.entries()) {
      if (index > 0) await write(',');
      await showRound(directory, round, write, redact);
    }
    await write('\n  ]\n}\n');
  };
}
