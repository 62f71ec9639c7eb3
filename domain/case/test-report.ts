// What a runner reported of one run of a case's tests, and which reported tests a listed id stands for.
import * as z from 'zod';
import { isObject, parseObject } from '../common/json.js';

const reportedSchema = z.object({
  test: z.string(),
  status: z.string(),
  /** What the dataset may call it, if not `test`. */
  names: z.array(z.string()).optional(),
  /** For XFAIL: the file that declares the failure as expected, and whether the test was run at all. */
  expected_in: z.string().nullish(),
  ran: z.boolean().optional(),
  /** What was said of a module or a fixture for lack of which it did not pass. */
  missing: z.string().nullish(),
  failure: z.object({ message: z.string(), traceback: z.string() }).nullish(),
});
export type Reported = z.infer<typeof reportedSchema>;

const troubleSchema = z.object({
  trouble: z.enum(['load', 'crash', 'interrupted', 'installed_copy']),
  where: z.string(),
  text: z.string(),
});

export interface TestReport {
  started: boolean;
  /** The runner's exit status, if it came to its end. */
  finished: number | null;
  /** By name. A later report under a name replaces an earlier one. */
  tests: Map<string, Reported>;
  troubles: z.infer<typeof troubleSchema>[];
}

export function parseReport(text: string): TestReport {
  const report: TestReport = { started: false, finished: null, tests: new Map(), troubles: [] };
  for (const event of text.split('\n').map(parseObject).filter(isObject)) {
    report.started ||= event.started === true;
    if (typeof event.finished === 'number') report.finished = event.finished;
    const reported = reportedSchema.safeParse(event).data;
    if (reported) for (const name of reported.names ?? [reported.test]) report.tests.set(name, reported);
    else report.troubles.push(...[troubleSchema.safeParse(event).data ?? []].flat());
  }
  return report;
}

/** An id as the log parsers of some repositories rewrote it. */
const asShortened = (id: string): string =>
  id
    .replace(/^([^[]*)\[\/(?!\/)(?:[^*]*\/)?([^/*]*)\]$/, '$1[/$2]')
    .replaceAll('MouseButton.LEFT', '1')
    .replaceAll('MouseButton.RIGHT', '3');

export interface Match {
  tests: Reported[];
  flaw: 'cut' | 'shortened' | null;
}

export function matchesOf(id: string, tests: TestReport['tests']): Match {
  const exact = tests.get(id);
  if (exact) return { tests: [exact], flaw: null };
  const where = (fits: (name: string) => boolean): Reported[] =>
    [...tests.values()].filter(({ test, names }) => names === undefined && fits(test));
  const start = id.split('[').length > id.split(']').length ? id : `${id} `;
  const cut = where((name) => name.startsWith(start));
  if (cut.length > 0) return { tests: cut, flaw: 'cut' };
  const shortened = where((name) => [asShortened(name), asShortened(name).split(' ')[0]].includes(id));
  return { tests: shortened, flaw: shortened.length > 0 ? 'shortened' : null };
}
