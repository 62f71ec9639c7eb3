import { constants, copyFileSync, existsSync, mkdirSync, readlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { E2eError, errnoOf, messageOf } from '../../domain/common/errors.js';
import { isObject, type JsonObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { readText, writeRecord } from '../../system/files/json.js';
import { withLockFolder } from '../../system/files/lock-folder.js';
import { exists, homeOf, realPath } from '../../system/files/paths.js';

export const configurationFile = (environment: Environment): string =>
  resolve(join(environment.CLAUDE_CONFIG_DIR || homeOf(environment), '.claude.json'));

/** Claude Code writes without the lock once it has waited 1.5 s, so a write of ours is read back and may be repeated. */
const MAX_WRITES = 5;

/** For the same reason the file may be half written. It is called broken once it has been so for about 2 s. */
const MAX_READS = 20;
const READ_PAUSE_MS = 100;

function readConfiguration(file: string): JsonObject & { projects: JsonObject } {
  try {
    const configuration: unknown = JSON.parse(readText(file) ?? '{}');
    if (!isObject(configuration)) throw new Error('it is no JSON object');
    const { projects = {} } = configuration;
    if (!isObject(projects)) throw new Error('its `projects` is no object');
    return { ...configuration, projects };
  } catch (error) {
    const detail = `${file} cannot be read (${messageOf(error)}), and was left as it is. Mend it, then try again.`;
    throw new E2eError('config_unreadable', detail, { file });
  }
}

const entryOf = (projects: JsonObject, root: string): JsonObject => (isObject(projects[root]) ? projects[root] : {});

export const isTrusted = (file: string, root: string): boolean =>
  entryOf(readConfiguration(file).projects, root).hasTrustDialogAccepted === true;

function backUpOnce(file: string): void {
  try {
    copyFileSync(file, `${file}.concorde-e2e.bak`, constants.COPYFILE_EXCL);
  } catch (error) {
    if (!['EEXIST', 'ENOENT'].includes(errnoOf(error) ?? '')) throw error;
  }
}

/** Where the bytes of a file are, so that a link stays a link, even one whose target is yet to be made. */
function targetOf(file: string): string {
  return exists(file) && !existsSync(file) ? resolve(realPath(dirname(file)), readlinkSync(file)) : realPath(file);
}

async function markUnderLock(file: string, roots: string[], aboutToMark: (roots: string[]) => void): Promise<void> {
  // The lock that Claude Code takes, with the age at which Claude Code takes it over.
  await withLockFolder(file, 15_000, () => {
    for (let writes = 0; ; writes += 1) {
      const configuration = readConfiguration(file);
      const { projects } = configuration;
      const untrusted = roots.filter((root) => entryOf(projects, root).hasTrustDialogAccepted !== true);
      if (untrusted.length === 0) return;
      if (writes === MAX_WRITES) throw new Error(`another program keeps overwriting ${file}`);
      aboutToMark(untrusted);
      for (const root of untrusted) projects[root] = { ...entryOf(projects, root), hasTrustDialogAccepted: true };
      backUpOnce(file);
      writeRecord(targetOf(file), configuration, { mode: 0o600 });
    }
  });
}

/** Marks the roots as trusted. `aboutToMark` hears of them before each write. */
export async function markTrusted(
  file: string,
  roots: string[],
  aboutToMark: (roots: string[]) => void,
): Promise<void> {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  for (let reads = 1; ; reads += 1) {
    try {
      return await markUnderLock(file, roots, aboutToMark);
    } catch (error) {
      if (reads === MAX_READS || !(error instanceof E2eError && error.body.code === 'config_unreadable')) throw error;
    }
    // Without the lock, lest Claude Code lose patience with us and write without it again.
    await sleep(READ_PAUSE_MS);
  }
}
