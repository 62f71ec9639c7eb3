// What a runner reported of one run of a case's tests, and which reported tests a listed id stands for.
import * as z from 'zod';
import { isObject, parseObject } from '../common/json.js';

/** Why a test that the runner calls passed may not have. */
const doubtSchema = z.enum(['bypassed', 'raised', 'disarmed', 'partly_skipped']);
export type Doubt = z.infer<typeof doubtSchema>;

const reportedSchema = z.object({
  test: z.string(),
  status: z.string(),
  /** What the dataset may call it, if not `test`. */
  names: z.array(z.string()).optional(),
  /** For XFAIL: the file that declares the failure as expected, and whether the test was run at all. */
  expected_in: z.string().nullish(),
  ran: z.boolean().optional(),
  doubt: doubtSchema.nullish(),
  /** It failed in a fixture or a `setUp`, and not in its own function. */
  in_fixture: z.boolean().optional(),
  /** What was said of a module or a fixture for lack of which it did not pass. */
  missing: z.string().nullish(),
  failure: z.object({ message: z.string(), traceback: z.string() }).nullish(),
});
export type Reported = z.infer<typeof reportedSchema>;

const troubleSchema = z.object({
  trouble: z.enum(['load', 'crash', 'interrupted']),
  where: z.string(),
  text: z.string(),
});

export interface TestReport {
  started: boolean;
  /** The runner's exit status, if it came to its end. */
  finished: number | null;
  /** By name. Of two tests with one name, the later counts. */
  tests: Map<string, Reported>;
  troubles: z.infer<typeof troubleSchema>[];
  /** The paths of the modules that came from outside the graded tree, by their names. */
  imported: Map<string, string>;
}

export const hasFailed = ({ status }: Reported): boolean => status === 'FAILED' || status === 'ERROR';

/** A test has several reports if it has subtests, or fails in its teardown. A failure or a doubt among them stays. */
function combined(earlier: Reported | undefined, later: Reported): Reported {
  if (earlier?.test !== later.test) return later;
  if (hasFailed(earlier)) return hasFailed(later) && later.status !== earlier.status ? later : earlier;
  return { ...later, doubt: later.doubt ?? earlier.doubt };
}

const importedSchema = z.record(z.string(), z.string());

export function parseReport(text: string): TestReport {
  const report: TestReport = { started: false, finished: null, tests: new Map(), troubles: [], imported: new Map() };
  const { tests, troubles, imported } = report;
  for (const event of text.split('\n').map(parseObject).filter(isObject)) {
    report.started ||= event.started === true;
    if (typeof event.finished === 'number') report.finished = event.finished;
    if (typeof event.rerun === 'string') tests.delete(event.rerun);
    for (const [name, path] of Object.entries(importedSchema.safeParse(event.imported).data ?? {}))
      imported.set(name, path);
    const reported = reportedSchema.safeParse(event).data;
    if (reported)
      for (const name of reported.names ?? [reported.test]) tests.set(name, combined(tests.get(name), reported));
    else troubles.push(...[troubleSchema.safeParse(event).data ?? []].flat());
  }
  return report;
}

/** An id as the log parsers of some repositories rewrote it. */
const asShortened = (id: string): string =>
  id
    .replace(/^([^[]*)\[\/(?!\/)(?:[^*]*\/)?([^/*]*)\]$/, '$1[/$2]')
    .replaceAll('MouseButton.LEFT', '1')
    .replaceAll('MouseButton.RIGHT', '3');

/** Before its version 4, pytest had a step for a class's instance in an id, and did not print it. */
const asPrinted = (id: string): string => id.replaceAll('::()::', '::');

/** Of two cases with the same id, `[12_0]` and `[12_1]` used to be `[120]` and `[121]`. */
const beforePytest8 = (id: string): string => id.replace(/(?<=\d)_(?=\d+\]$)/, '');

export interface Match {
  tests: Reported[];
  flaw: 'cut' | 'shortened' | null;
}

export function matchesOf(id: string, tests: TestReport['tests']): Match {
  const exact = tests.get(id);
  if (exact) return { tests: [exact], flaw: null };
  const where = (fits: (name: string) => boolean): Reported[] =>
    [...tests.values()].filter(({ test, names }) => names === undefined && fits(asPrinted(test)));
  const printed = where((name) => name === id || name === beforePytest8(id));
  if (printed.length > 0) return { tests: printed, flaw: null };
  const start = id.split('[').length > id.split(']').length ? id : `${id} `;
  const cut = where((name) => name.startsWith(start));
  if (cut.length > 0) return { tests: cut, flaw: 'cut' };
  const shortened = where((name) => [asShortened(name), asShortened(name).split(' ')[0]].includes(id));
  return { tests: shortened, flaw: shortened.length > 0 ? 'shortened' : null };
}
