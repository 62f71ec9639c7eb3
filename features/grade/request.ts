// What `grade` and `case run` refuse before anything is run.

import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { isAbsolute, normalize, resolve } from 'node:path';
import type { Grading, GradingOptions } from '../../domain/case/instance.js';
import { invalidCase } from '../../domain/case/instance.js';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { expandHome } from '../../system/files/paths.js';
import { decodeText } from '../../system/files/text.js';
import { isExecutable } from '../../system/processes/programs.js';
import { readInstance } from './instances.js';

/** Links stay as they are, or a virtual environment would be lost. */
function programAt(flag: string, path: string, caller: Environment): string {
  const program = resolve(expandHome(path, caller));
  if (isExecutable(program)) return program;
  const detail = `${flag} names ${program}, which does not exist or cannot be run. Give its path; the PATH is not searched.`;
  throw new E2eError('command_failed', detail);
}

export function settingsOf(options: GradingOptions, timeout: number, caller: Environment): Omit<Grading, 'instance'> {
  const { pythonpath = [], setup } = options;
  const outside = pythonpath.find((folder) => isAbsolute(folder) || /^\.\.(\/|$)|:/.test(normalize(folder)));
  if (outside !== undefined)
    throw new E2eError(
      'invalid_input',
      `--pythonpath must be one folder within the project, such as src; got "${outside}".`,
    );
  return {
    python: options.python === undefined ? null : programAt('--python', options.python, caller),
    pythonpath,
    setup: setup === undefined ? null : programAt('--setup', setup, caller),
    timeout,
  };
}

export const gradingOf = async (options: GradingOptions, timeout: number, caller: Environment): Promise<Grading> => ({
  instance: await readInstance(expandHome(options.instance, caller), options.id),
  ...settingsOf(options, timeout, caller),
});

export function requireReference({ instance }: Grading): void {
  if (instance.patch === null) throw invalidCase(instance.id, 'it has no reference `patch` to be validated with');
}

const MAX_PATCH_MB = 64;

/** In Base64. A patch of a file in another encoding is no text, and keeps every byte. */
export function readPatch(file: string): string {
  try {
    if (statSync(file).size > MAX_PATCH_MB * 1e6) throw new Error(`it is larger than ${MAX_PATCH_MB} MB`);
    const bytes = readFileSync(file);
    return (isUtf8(bytes) ? Buffer.from(decodeText(bytes)) : bytes).toString('base64');
  } catch (error) {
    throw new E2eError('invalid_input', `The patch ${file} cannot be read: ${messageOf(error)}.`, { file });
  }
}
