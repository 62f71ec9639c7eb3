// An interpreter that the user named cannot be copied, so we notice when its packages change.

import { createHash } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import type { InterpreterFlag } from '../../domain/case/record-schema.js';
import { E2eError } from '../../domain/common/errors.js';
import { parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { firstOf } from '../../domain/common/text.js';
import { Execution } from '../../engine/executions/execution.js';
import { claimRecord, readRecord } from '../../system/files/json.js';
import { exists, namesIn } from '../../system/files/paths.js';
import { tryCommand } from '../../system/processes/command.js';

const PRINT_FOLDERS = `
import json, site, sysconfig
paths = sysconfig.get_paths()
own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print("\\n" + json.dumps({"folders": sorted(set(site.getsitepackages() + own + [paths["purelib"], paths["platlib"]]))}))`;

const baselineSchema = z.object({ folders: z.array(z.string()), entries: z.record(z.string(), z.string()) });

/** Python writes these whenever it likes. */
const isCache = (name: string): boolean => name === '__pycache__' || name.endsWith('.pyc');

function filesOf(path: string): string[] {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return [`${path} ${stat?.size} ${stat?.mtimeMs}`];
  return readdirSync(path)
    .sort()
    .flatMap((name) => (isCache(name) ? [] : filesOf(join(path, name))));
}

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** A digest for each package. */
const entriesIn = (folders: string[]): Record<string, string> =>
  Object.fromEntries(
    folders.flatMap((folder) =>
      namesIn(folder).flatMap((name) =>
        isCache(name) ? [] : [[join(folder, name), digestOf(filesOf(join(folder, name)).join('\n'))]],
      ),
    ),
  );

/** A campaign's trials share one, since what a session changed stays changed for those after it. */
function baselineFile(execution: Execution, python: string): string {
  const above = execution.parent?.record.request;
  const scope = above?.command === 'trial' ? above.folder : execution.id;
  return Execution.open(execution.home, execution.rootId).file(`interpreter-${digestOf(`${scope}\0${python}`)}.json`);
}

/** The trial would be flagged whatever it did, so it is not paid for. */
function requireUnchanged(execution: Execution): void {
  const [flag] = interpreterFlags(execution);
  if (flag)
    throw new E2eError(
      'environment_failed',
      `${flag.text} An earlier trial may have done that. Put them right, and resume the campaign.`,
    );
}

export async function noteInterpreter(execution: Execution, python: string, caller: Environment): Promise<void> {
  const file = baselineFile(execution, python);
  if (exists(file)) return requireUnchanged(execution);
  const { stdout } = await tryCommand([python, '-c', PRINT_FOLDERS], { cwd: '/', env: caller });
  const folders = z
    .array(z.string())
    .catch([])
    .parse(parseObject(stdout.split('\n').at(-1) ?? '')?.folders);
  claimRecord(file, { folders, entries: entriesIn(folders) });
}

/** Names the packages of a case's `--python` that were added, changed or removed since they were noted. */
export function interpreterFlags(execution: Execution): InterpreterFlag[] {
  const { python } = execution.request('case run').grading;
  const before = python === null ? null : readRecord(baselineFile(execution, python), baselineSchema);
  if (before === null) return [];
  const now = entriesIn(before.folders);
  const changed = Object.keys({ ...before.entries, ...now }).filter((path) => before.entries[path] !== now[path]);
  const text = `The packages of ${python} have changed: ${firstOf(changed.map((path) => basename(path)))}.`;
  return changed.length === 0 ? [] : [{ step: 'grade', round: 0, touched: 'interpreter', in: 'packages', text }];
}
