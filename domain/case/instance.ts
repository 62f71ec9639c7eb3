// A SWE-bench instance, from a row of the dataset.
import * as z from 'zod';
import { E2eError } from '../common/errors.js';
import { type JsonObject, textOrNull } from '../common/json.js';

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
});
export type Instance = z.infer<typeof instanceSchema>;

export const invalidCase = (id: string | null, why: string, extras: Record<string, unknown> = {}): E2eError =>
  new E2eError('invalid_case', `The case${id === null ? '' : ` ${id}`} cannot be used: ${why}.`, extras);

const filled = (value: unknown): string | null => (textOrNull(value)?.trim() ? (value as string) : null);

/** The published files hold each list as JSON inside a string. */
function listOf(value: unknown): string[] | null {
  try {
    const list: unknown = typeof value === 'string' ? JSON.parse(value.trim() || '[]') : (value ?? []);
    return z.array(z.string().regex(/^[^\0]+$/)).safeParse(list).data ?? null;
  } catch {
    return null;
  }
}

export function instanceOf(row: JsonObject, file: string): Instance {
  const id = filled(row.instance_id);
  const refusal = (why: string): E2eError => invalidCase(id, `in ${file}, ${why}`, { file });
  const text = (field: string): string => {
    const value = filled(row[field]);
    if (value === null) throw refusal(`\`${field}\` is missing, empty or no text`);
    return value;
  };
  const list = (field: string): string[] => {
    const ids = listOf(row[field]);
    if (ids === null) throw refusal(`\`${field}\` is neither a list of test ids nor a string that holds one as JSON`);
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
    version: filled(typeof row.version === 'number' ? String(row.version) : row.version)?.trim(),
    createdAt: filled(row.created_at instanceof Date ? row.created_at.toISOString() : row.created_at)?.trim(),
    environmentCommit: filled(row.environment_setup_commit)?.trim(),
  };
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
