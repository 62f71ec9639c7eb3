// An interpreter that the user named cannot be copied, so we notice when its packages change.

import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, type Stats } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import * as z from 'zod';
import type { InterpreterFlag } from '../../domain/case/record-schema.js';
import { E2eError } from '../../domain/common/errors.js';
import { parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { firstOf } from '../../domain/common/text.js';
import type { Execution } from '../../engine/executions/execution.js';
import { claimRecord, readRecord } from '../../system/files/json.js';
import { exists, namesIn } from '../../system/files/paths.js';
import { tryCommand } from '../../system/processes/command.js';

const PRINT_FOLDERS = `
import json, site, sysconfig
paths = sysconfig.get_paths()
own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print("\\n" + json.dumps({"folders": sorted(set(site.getsitepackages() + own + [paths["purelib"], paths["platlib"]]))}))`;

/** For each package, a digest of its files' sizes and times, and one of their contents. */
const baselineSchema = z.object({
  folders: z.array(z.string()),
  packages: z.record(z.string(), z.tuple([z.string(), z.string()])),
});

/** Python writes these whenever it likes. */
const isCache = (name: string): boolean => name === '__pycache__' || name.endsWith('.pyc');

const within = (folder: string): string[] =>
  namesIn(folder)
    .filter((name) => !isCache(name))
    .sort()
    .map((name) => join(folder, name));

function digestOf(path: string, describe: (file: string, stat: Stats) => string | Buffer): string {
  const hash = createHash('sha256');
  const add = (one: string): void => {
    const stat = lstatSync(one, { throwIfNoEntry: false });
    if (stat?.isDirectory()) within(one).forEach(add);
    else if (stat) hash.update(`${one}\0`).update(stat.isFile() ? describe(one, stat) : '');
  };
  add(path);
  return hash.digest('hex').slice(0, 16);
}

const stampOf = (path: string): string => digestOf(path, (_, { size, mtimeMs }) => `${size} ${mtimeMs}`);
const contentOf = (path: string): string => digestOf(path, (file) => readFileSync(file));

/** A campaign has one for each host, also after a `resume`: what a session changed stays changed for those after it. */
function baselineFile(execution: Execution, python: string): string {
  const above = execution.parent?.record.request;
  if (above?.command !== 'trial') return execution.file('interpreter.json');
  const key = createHash('sha256').update([hostname(), execution.home, python].join('\0')).digest('hex');
  return join(above.folder, `interpreter-${key.slice(0, 16)}.json`);
}

/** The trial would be flagged whatever it did, so it is not paid for. */
function requireUnchanged(execution: Execution): void {
  const [flag] = interpreterFlags(execution);
  const advice =
    'An earlier trial may have done that. Put them back as they were and resume the campaign, or start a new one.';
  if (flag) throw new E2eError('environment_failed', `${flag.text} ${advice}`);
}

export async function noteInterpreter(execution: Execution, python: string, caller: Environment): Promise<void> {
  const file = baselineFile(execution, python);
  if (exists(file)) return requireUnchanged(execution);
  const { stdout } = await tryCommand([python, '-c', PRINT_FOLDERS], { cwd: '/', env: caller });
  const folders = z
    .array(z.string())
    .catch([])
    .parse(parseObject(stdout.split('\n').at(-1) ?? '')?.folders);
  const packages = folders.flatMap(within).map((path) => [path, [stampOf(path), contentOf(path)]]);
  claimRecord(file, { folders, packages: Object.fromEntries(packages) });
}

/** Names the packages of a case's `--python` that were added, changed or removed since they were noted. */
export function interpreterFlags(execution: Execution): InterpreterFlag[] {
  const { python } = execution.request('case run').grading;
  const before = python === null ? null : readRecord(baselineFile(execution, python), baselineSchema);
  if (before === null) return [];
  const changed = [...new Set([...Object.keys(before.packages), ...before.folders.flatMap(within)])].filter((path) => {
    const [stamp, content] = before.packages[path] ?? [];
    return stamp !== stampOf(path) && content !== contentOf(path);
  });
  const text = `The packages of ${python} have changed: ${firstOf(changed.map((path) => basename(path)))}.`;
  return changed.length === 0 ? [] : [{ step: 'grade', round: 0, touched: 'interpreter', in: 'packages', text }];
}
