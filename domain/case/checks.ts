// The checks that a case gives its project: those that the adoption proposed, or the user's.
import * as z from 'zod';
import type { JsonObject } from '../common/json.js';
import { mentionOf } from './peeks.js';

const name = z
  .string()
  .regex(/^[a-z][a-z0-9]*([.-][a-z0-9-]+)*$/, 'must be lower-case words joined by dots or hyphens, as in check.tests');

const projectPath = z
  .string()
  .transform((path) => path.replace(/^\.\/|\/$/g, ''))
  .pipe(z.string().refine((path) => !/(^|\/)\.{0,2}(\/|$)/.test(path), 'must be a path inside the project'));

const fields = {
  id: name,
  module: name.optional(),
  argv: z.array(z.string().min(1)).min(1),
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string()).optional(),
  when: z.enum(['always', 'readiness']).optional(),
  timeout_seconds: z.number().positive().default(1800),
  inputs: z.array(projectPath).default([]),
  reason: z.string().optional(),
};

/** An entry of Concorde's checks files, with the `module` and `reason` of a proposal. */
export const checkSchema = z.strictObject(fields);
export type Check = z.infer<typeof checkSchema>;

export const checksChoiceSchema = z.union([z.literal('proposed'), z.array(checkSchema)]);
export type ChecksChoice = z.infer<typeof checksChoiceSchema>;

export const placedCheckSchema = z.object({ ...fields, module: z.string(), inputs: z.array(z.string()) });
export type PlacedCheck = z.infer<typeof placedCheckSchema>;

export const rejectionSchema = z.object({ id: z.string(), why: z.string() });
export type Rejection = z.infer<typeof rejectionSchema>;

/** A field and what is wrong with it. */
export const faultIn = ({ issues: [issue] }: z.ZodError): string =>
  [issue?.path.join('.'), issue?.message].filter(Boolean).join(': ');

const notesSchema = z.array(z.looseObject({ kind: z.unknown(), data: z.unknown() }).partial()).catch([]);

/** From the result of the brownfield workflow. */
export function proposedChecks({ notes }: JsonObject): { checks: Check[]; rejected: Rejection[] } {
  const proposals = notesSchema.parse(notes).filter(({ kind }) => kind === 'proposed-check');
  const [checks, rejected]: [Check[], Rejection[]] = [[], []];
  for (const { data } of proposals) {
    const parsed = z.object(fields).safeParse(data);
    const id = z.object({ id: z.string() }).safeParse(data).data?.id ?? '';
    if (parsed.success) checks.push(parsed.data);
    else rejected.push({ id, why: `It is no check: ${faultIn(parsed.error)}.` });
  }
  return { checks, rejected };
}

/**
 * Concorde runs only the checks of the Modules that a change concerns, so one that names none goes to each. A check
 * inherits no PYTHONPATH, so it gets that of the case's tests unless it has its own.
 */
export function placeChecks(
  checks: Check[],
  modules: string[],
  pythonpath: string[],
): { placed: PlacedCheck[]; rejected: Rejection[] } {
  const [placed, rejected]: [PlacedCheck[], Rejection[]] = [[], []];
  for (const check of checks) {
    const env = pythonpath.length > 0 ? { PYTHONPATH: pythonpath.join(':'), ...check.env } : check.env;
    for (const module of check.module ? [check.module] : modules) {
      const id = check.module ? check.id : `${check.id}.${module.replace(/^module\./, '')}`;
      if (!modules.includes(module)) rejected.push({ id, why: `The project has no Module ${module}.` });
      else if (placed.some((other) => other.id === id)) rejected.push({ id, why: 'An earlier check has this id.' });
      else placed.push({ ...check, id, module, env, inputs: [...new Set(check.inputs)] });
    }
  }
  return { placed, rejected };
}

export interface CheckRun {
  id: string;
  /** Concorde's word: passed, failed, timeout, … */
  status: string;
}

/** The checks that stood in the way of a delivery: those that did not pass, and those that its error says could not run. */
export function blockingChecks(checks: PlacedCheck[], ran: CheckRun[], errorDetail: string): Rejection[] {
  return checks.flatMap(({ id }) => {
    const run = ran.find((one) => one.id === id);
    if (run) return run.status === 'passed' ? [] : { id, why: `It did not pass before any change (${run.status}).` };
    const said = errorDetail.split('; ').find((part) => mentionOf(` ${id}`).test(part));
    return said ? { id, why: said } : [];
  });
}
