// A SWE-bench instance, from a row of the dataset.
import * as z from 'zod';
import { E2eError } from '../common/errors.js';
import { type JsonObject, textOrNull } from '../common/json.js';
import { numberOf, testIdsOf, timeOf } from './columns.js';

const instanceSchema = z.object({
  id: z.string().nullable(),
  repository: z.string().nullable(),
  baseCommit: z.string(),
  testPatch: z.string(),
  failToPass: z.array(z.string()),
  passToPass: z.array(z.string()),
  /** The reference fix. */
  patch: z.string().nullable(),
  statement: z.string().nullable(),
  /** These three say which environment it needs. */
  version: z.string().optional(),
  createdAt: z.string().optional(),
  environmentCommit: z.string().optional(),
  /** In place of `version`, if the file has a number, which does not tell 3.1 from 3.10. See `versionAmong`. */
  versionNumber: z.number().optional(),
});
export type Instance = z.infer<typeof instanceSchema>;

export const invalidCase = (id: string | null, why: string, extras: Record<string, unknown> = {}): E2eError =>
  new E2eError('invalid_case', `The case${id === null ? '' : ` ${id}`} cannot be used: ${why}.`, extras);

const filled = (value: unknown): string | null => (textOrNull(value)?.trim() ? (value as string) : null);

export function instanceOf(row: JsonObject, file: string): Instance {
  const id = filled(row.instance_id);
  const refusal = (why: string): E2eError => invalidCase(id, `in ${file}, ${why}`, { file });
  const text = (field: string): string => {
    const value = filled(row[field]);
    if (value === null) throw refusal(`\`${field}\` is missing, empty or no text`);
    return value;
  };
  const list = (field: string): string[] => {
    const value = row[field] ?? row[field.toLowerCase()] ?? null;
    if (value === null) throw refusal(`\`${field}\` is missing. A list of no tests is written as []`);
    const ids = testIdsOf(value);
    if (ids === null) throw refusal(`\`${field}\` is neither a list of test ids nor a string that holds one`);
    return ids;
  };
  const [failToPass, passToPass] = [list('FAIL_TO_PASS'), list('PASS_TO_PASS')];
  if (failToPass.length === 0) throw refusal('`FAIL_TO_PASS` is missing or empty');
  const baseCommit = text('base_commit').trim();
  if (!/^\w[^\s:]*$/.test(baseCommit))
    throw refusal(`\`base_commit\` is no commit's name: ${JSON.stringify(baseCommit)}`);
  return {
    id,
    repository: filled(row.repo),
    baseCommit,
    testPatch: text('test_patch'),
    failToPass,
    passToPass,
    patch: filled(row.patch),
    statement: filled(row.problem_statement),
    version: filled(row.version)?.trim(),
    versionNumber: numberOf(row.version),
    createdAt: timeOf(row.created_at),
    environmentCommit: filled(row.environment_setup_commit)?.trim(),
  };
}

/** Which of its repository's known versions the instance has, if any. A number must fit just one. */
export function versionAmong({ id, version, versionNumber }: Instance, known: string[]): string | undefined {
  const fitting = known.filter((one) => one === version || Number(one) === versionNumber);
  if (fitting.length <= 1) return fitting[0];
  const why = `its \`version\` is the number ${versionNumber}, which may mean ${fitting.join(' or ')}. Write it as a text`;
  throw invalidCase(id, why);
}

/** An id as a part of a file's name. */
export const fileNameOf = ({ id }: Instance): string => (id ?? 'case').replace(/[^\w.-]/g, '_').slice(0, 150);

/** How a case's tests are run. */
export const gradingSchema = z.object({
  instance: instanceSchema,
  /** The user's interpreter. Null if we build the instance's environment. */
  python: z.string().nullable(),
  pythonpath: z.array(z.string()),
  setup: z.string().nullable(),
  timeout: z.number(),
});
export type Grading = z.infer<typeof gradingSchema>;

/** As a command line or a campaign file gives them. */
export interface GradingOptions {
  instance: string;
  id?: string;
  python?: string;
  pythonpath?: string[];
  setup?: string;
}
