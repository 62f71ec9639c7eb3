// The file of `--checks`.

import * as z from 'zod';
import { type Check, checkSchema, faultIn } from '../../domain/case/checks.js';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { exists } from '../../system/files/paths.js';
import { parseUserJson, readUserText } from '../../system/files/user-files.js';

const MAX_MB = 1;

const fileSchema = z.strictObject({ checks: z.array(checkSchema) });

/** It is written like a checks file of Concorde's, or is just its list. */
export async function readChecks(file: string): Promise<Check[]> {
  try {
    if (!exists(file)) throw new Error('there is no such file');
    const written = await parseUserJson(readUserText(file, MAX_MB));
    const parsed = fileSchema.safeParse(Array.isArray(written) ? { checks: written } : written);
    if (!parsed.success) throw new Error(faultIn(parsed.error));
    const { checks } = parsed.data;
    const twice = checks.find(({ id }, index) => checks.findIndex((other) => other.id === id) < index);
    if (twice) throw new Error(`two checks have the id ${twice.id}`);
    return checks;
  } catch (error) {
    throw new E2eError('invalid_input', `The checks file ${file} cannot be used: ${messageOf(error)}.`, { file });
  }
}
