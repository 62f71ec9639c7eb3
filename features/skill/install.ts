import { mkdirSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { E2eError, isDiskFull, messageOf } from '../../domain/common/errors.js';
import { folderStamp } from '../../domain/common/time.js';
import type { ResultOf } from '../../domain/results/index.js';
import { packageFile } from '../../system/files/package.js';
import { textAt } from '../../system/files/paths.js';
import { replaceFile } from '../../system/files/replace.js';

const SKILL = 'skills/concorde-e2e/SKILL.md';

/** A file that is there already may have been edited, so it is kept. */
export function installSkill(directory: string): ResultOf<'skill install'> {
  const [file, text] = [join(directory, '.claude', SKILL), readFileSync(packageFile(SKILL), 'utf8')];
  const old = textAt(file);
  if (old === text) return { file, changed: false, backup: null };
  const backup = old === null ? null : `${file}.${folderStamp(Date.now())}.bak`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    if (backup) renameSync(file, backup);
    replaceFile(file, text);
  } catch (error) {
    if (isDiskFull(error)) throw error;
    throw new E2eError('invalid_input', `The skill cannot be written to ${file}: ${messageOf(error)}`);
  }
  return { file, changed: true, backup };
}
