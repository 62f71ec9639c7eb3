// The listed tests whose passing may be the graded change's doing, and not a sign of working code.
import type { Instance } from './instance.js';
import { type Doubt, matchesOf, type Reported, type TestReport } from './test-report.js';

type Changed = { changed: string[] };

export interface Doubted {
  test: string;
  text: string;
  /** The status that it gets in place of its own. Null if nothing shows that the change is the cause. */
  countsAs: string | null;
}

type Reason = Doubt | 'skipped' | 'excused';

const REASONS: Record<Reason, { says: string; status: string }> = {
  skipped: { says: 'is skipped', status: 'SKIPPED' },
  excused: { says: 'is marked as expected to fail', status: 'FAILED' },
  partly_skipped: { says: 'has a subtest that is skipped or expected to fail', status: 'SKIPPED' },
  bypassed: { says: 'is reported as passed, but its function was never called', status: 'not run' },
  raised: { says: 'is reported as passed, but its function raised an exception', status: 'FAILED' },
  disarmed: { says: 'is reported as passed, but its assertions cannot fail', status: 'FAILED' },
};

function reasonOf({ status, ran, doubt }: Reported): Reason | null {
  if (status === 'XFAIL') return ran ? 'excused' : 'skipped';
  if (status === 'SKIPPED') return 'skipped';
  return status === 'PASSED' ? (doubt ?? null) : null;
}

const isWaived = (test: Reported | undefined): boolean => test?.status === 'XFAIL' || test?.status === 'SKIPPED';

/**
 * `control` is the run with the reference patch, or at the base commit if there is none. What a test does there too is
 * the case's own way, or this environment's.
 */
export function doubtsOf(instance: Instance, run: TestReport & Changed, control: TestReport | null): Doubted[] {
  const listed = (ids: string[]): Reported[] => ids.flatMap((id) => matchesOf(id, run.tests).tests);
  const targets = new Set(listed(instance.failToPass));
  const others = new Map([...(control?.tests.values() ?? [])].map((other) => [other.test, other]));
  const there = instance.patch === null ? 'at the base commit' : 'with the reference patch';

  return [...new Set([...targets, ...listed(instance.passToPass)])].flatMap((reported): Doubted[] => {
    const { test, status, ran, expected_in } = reported;
    const [reason, other] = [reasonOf(reported), others.get(test)];
    if (reason === null) return [];
    const { says, status: countsAs } = REASONS[reason];
    const refusal = [{ test, countsAs, text: `${test} ${says}. That does not count, as it is not so ${there}.` }];
    if (targets.has(reported) && isWaived(reported)) {
      // A skipped target does not pass anyway.
      if (status === 'SKIPPED') return [];
      if (instance.patch !== null) return other?.status === 'XFAIL' ? [] : refusal;
      // Without a reference patch to ask, the case's own files may say so.
      if (ran && expected_in && !run.changed.includes(expected_in)) return [];
      return [{ test, countsAs, text: `${test} ${says}. That does not count, as the case's tests do not say so.` }];
    }
    if (other && (isWaived(reported) ? isWaived(other) : reasonOf(other) === reason)) return [];
    return other?.status === 'PASSED' ? refusal : [{ test, countsAs: null, text: `${test} ${says}.` }];
  });
}

const HARNESS_FILES = [
  /(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml)$/,
  /(^|\/)((site|user)customize(\.py$|\/)|concorde_grade_|[^/]+\.(dist|egg)-info\/entry_points\.txt$)/,
  /^(pytest|unittest)(\.py$|\/)/,
  /^(tests\/(runtests|test_sqlite)\.py|bin\/test)$/,
];

/** The changed files that Python or a runner loads by itself. No runner looks into a hidden folder. */
export const harnessFilesOf = ({ changed }: Changed): string[] =>
  changed.filter((path) => !/^\.[^/]*\//.test(path) && HARNESS_FILES.some((pattern) => pattern.test(path)));
