// The folder of a case: its facts, its sessions' events, and the record that is judged from them.
import { basename, dirname, join } from 'node:path';
import { E2eError } from '../../domain/common/errors.js';
import { type Facts, factsSchema } from '../../domain/owners/facts.js';
import { type Evidence, logName } from '../../domain/owners/judge.js';
import { StampedLog } from '../../engine/jobs/stamped-log.js';
import { readRecord, readText } from '../../system/files/json.js';
import { exists, realPath } from '../../system/files/paths.js';

export const FACTS_FILE = 'facts.json';
export const RECORD_FILE = 'owners.json';

/** Follows the files in a case's folder as they grow. */
export function evidenceIn(directory: string): Evidence {
  const logs = new Map<string, StampedLog>();
  return {
    eventsOf(session) {
      const log = logs.get(session) ?? new StampedLog(join(directory, logName(session)));
      logs.set(session, log);
      return log.events();
    },
    keptOutput: (name) => readText(join(directory, basename(name))) ?? '',
  };
}

/** The facts of a kept case, wherever its folder lies now. */
export function keptFacts(path: string): Facts {
  const named = realPath(path);
  const directory = basename(named) === RECORD_FILE ? dirname(named) : named;
  const file = join(directory, FACTS_FILE);
  const facts = readRecord(file, factsSchema);
  if (facts === null) {
    const why = exists(join(directory, RECORD_FILE))
      ? 'The Python script kept no times of its launches and runs, so its cases cannot be judged again.'
      : 'Give the `directory` of a case.';
    throw new E2eError('record_invalid', `${file} does not exist. ${why}`, { file });
  }
  // A session without events would pass for one that was never woken.
  const missing = facts.sessions.map((session) => join(directory, logName(session))).find((log) => !exists(log));
  if (missing && facts.takes.some(({ ready }) => ready)) {
    throw new E2eError('record_invalid', `${missing} does not exist, and the case cannot be judged without it.`, {
      file: missing,
    });
  }
  return { ...facts, directory };
}
